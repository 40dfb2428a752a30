import type { Comparison } from "../contracts/results.js";
import type { TestResult } from "../contracts/toolchain.js";
import { type Finding, finding } from "../schema/receipt.js";
import { aboutTest, blames } from "./results.js";

const ERROR_LINE = /^(?:E\s+)?[\w.$]*(?:Error|Exception)\b(?: \[\w+\])?: .+$/gm;

/** The line of a failure that names its error, without what differs from test to test, such as a port. */
export function readError({ message = "" }: TestResult): string {
  const line = message.match(ERROR_LINE)?.at(-1) ?? message.trim().split("\n")[0] ?? "";
  return line
    .replace(/^E\s+/, "")
    .replace(/\b(0x[\da-f]+|\d{4,})\b/g, "N")
    .slice(0, 200);
}

/**
 * A new test that fails with the error of a test that fails on both sides is not the change's fault. It is removed from
 * `comparison.broken`, and left to a person.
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

  return stranded.map(({ test }) =>
    finding(
      "setup_fault",
      "review",
      `The new test ${test.id} fails with the same error as old tests do, so it shows nothing here. Fix the set-up, or run it yourself.`,
      { ...aboutTest(test), needs_person: true },
    ),
  );
}
