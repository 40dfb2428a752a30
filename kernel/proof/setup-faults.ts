import type { Comparison } from "../contracts/results.js";
import type { TestResult } from "../contracts/toolchain.js";
import { type Finding, finding } from "../schema/receipt.js";
import { aboutTest, blames } from "./results.js";

const ERRORS_LISTED = 3;
const ERROR_LINE = /^(?:E\s+)?[\w.$]*(?:Error|Exception)\b(?: \[\w+\])?: .+$/gm;

/** The line of a failure that names its error, without what differs from test to test, such as a port. */
function readError({ message = "" }: TestResult): string {
  const line = message.match(ERROR_LINE)?.at(-1) ?? message.trim().split("\n")[0] ?? "";
  return line
    .replace(/^E\s+/, "")
    .replace(/\b(0x[\da-f]+|\d{4,})\b/g, "N")
    .slice(0, 200);
}

const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Says how many tests fail, and lists their most frequent errors. */
export function describeFailures(failed: readonly TestResult[]): { count: string; errors: string } {
  const files = failed.filter(({ cause }) => cause === "load").length;
  const tests = failed.length - files;
  const counts = new Map<string, number>();
  for (const error of failed.map(readError)) counts.set(error, (counts.get(error) ?? 0) + 1);
  const frequent = [...counts].sort((a, b) => b[1] - a[1]).slice(0, ERRORS_LISTED);
  return {
    count: [tests > 0 && counted(tests, "test"), files > 0 && counted(files, "whole test file")]
      .filter(Boolean)
      .join(" and "),
    errors: frequent.map(([error, count]) => `${count} × ${error || "no message"}`).join("\n"),
  };
}

/**
 * Reports the tests that fail on both sides. A new test that fails with one of their errors is not the change's fault,
 * so it is removed from `comparison.broken`, and left to a person.
 */
export function findSetupFaults(comparison: Comparison, changedCode: readonly string[]): Finding[] {
  const { preexisting, broken } = comparison;
  if (preexisting.length === 0) return [];
  const known = new Set(preexisting.map(readError));
  const sharesFault = (test: TestResult) => {
    const error = readError(test);
    const isFromChange = changedCode.some((path) => blames({ output: test.message ?? "" }, path));
    const isError = error.match(ERROR_LINE) !== null && !/assert/i.test(error) && test.cause !== "missing_name";
    return isError && known.has(error) && !isFromChange;
  };
  const stranded = broken.filter(({ test, isNew }) => isNew && sharesFault(test));
  comparison.broken = broken.filter((one) => !stranded.includes(one));

  const { count, errors } = describeFailures(preexisting);
  const summary = `Failing with and without this change: ${count}. They can't catch a regression. If they pass for you, Forge's set-up is at fault: run \`forge setup\`.`;
  const held = stranded.map(({ test }) =>
    finding(
      "setup_fault",
      "review",
      `The new test ${test.id} fails with the same error as old tests do, so it shows nothing here. Fix the set-up, or run it yourself.`,
      { ...aboutTest(test), needs_person: true },
    ),
  );
  return [finding("partly_broken", "note", summary, { evidence: errors, fix: "This is not yours to fix." }), ...held];
}
