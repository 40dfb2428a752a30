import type { Comparison, Run } from "../contracts/results.js";
import type { TestResult } from "../contracts/toolchain.js";
import { type Finding, finding } from "../schema/receipt.js";
import { aboutTest, blames, byId, describeRun, exitCodeAgrees, isWithin } from "./results.js";

/** Returns a finding if the head's run can't be compared with the base's test by test. */
export function judgeRun(base: Run, head: Run, changed: readonly string[]): Finding | undefined {
  const evidence = head.output;
  if (failsTheSameWay(base, head, changed)) {
    const message = `The project ${describeRun(head)}, with or without this change. Fix that first, run \`forge setup\`, or set project.commands.`;
    return finding("BaselineNotReady", "unknown", message, { evidence });
  }
  if (head.state === "setup_failed" || head.state === "build_failed")
    return finding("build_fails", "fail", `With this change the project ${describeRun(head)}.`, { evidence });

  const noResults = (message: string, fix: string) => finding("no_results", "fail", message, { evidence, fix });
  if (head.state !== "ran")
    return noResults(`With this change the project ${describeRun(head)}.`, "Let every test run to its end.");
  if (head.tests.length === 0 && base.tests.length > 0)
    return noResults(`No test ran, where the base ran ${base.tests.length}.`, "Let the tests run again.");
  // Such as a suite that exits 1 because its coverage is too low.
  const baseExitsAlike = base.state === "ran" && !exitCodeAgrees(base) && base.exitCode === head.exitCode;
  if (!exitCodeAgrees(head) && !baseExitsAlike)
    return noResults(
      `The test command exited with ${head.exitCode}, which doesn't match its report.`,
      "Remove what makes them differ.",
    );
  return undefined;
}

/** Whether both sides stop before any test runs, for a reason that isn't in the changed files. */
function failsTheSameWay(base: Run, head: Run, changed: readonly string[]): boolean {
  const reachedTests = head.state === "hung" || head.tests.length > 0;
  const blamesChange =
    head.state === "build_failed" && changed.some((path) => blames(head, path) && !blames(base, path));
  return head.state !== "ran" && head.state === base.state && !reachedTests && !blamesChange;
}

/**
 * Checks the exit code. An old failure explains a nonzero one, but must not hide that another step of the command now
 * fails.
 */
export function judgeExit(base: Run, head: Run, { broken }: Comparison): Finding[] {
  const evidence = head.output;
  if (head.failedBesides && base.failedBesides === false && broken.length === 0) {
    const message = "With this change, a step of the test command other than the test runner fails.";
    return [finding("no_results", "fail", message, { evidence })];
  }
  const message = `The test command exits with ${head.exitCode} whatever its tests do, as it did before. Check why.`;
  return exitCodeAgrees(head) ? [] : [finding("exit_code_differs", "note", message, { evidence })];
}

/** Compares two runs test by test. `successors` maps the old id of a test that only moved to its new one. */
export function compare(base: Run, head: Run, successors: Record<string, string> = {}): Comparison {
  const result: Comparison = { broken: [], lost: [], preexisting: [], fixed: [], added: [], successors };
  const unmatched = byId(head);
  for (const before of base.state === "ran" ? base.tests : []) {
    const now = unmatched.get(before.id) ?? unmatched.get(successors[before.id] ?? "");
    if (now) unmatched.delete(now.id);
    // A file that didn't load at the base has been replaced by its tests, and is not lost.
    const loadsNow = !now && before.cause === "load" && head.tests.some((test) => isWithin(test, before));
    if (!loadsNow) addOldTest(result, before, now);
  }
  for (const test of unmatched.values()) addNewTest(result, test);
  return result;
}

function addOldTest(result: Comparison, before: TestResult, now: TestResult | undefined): void {
  if (now?.status === "failed") {
    if (before.status === "failed") result.preexisting.push(now);
    else result.broken.push({ test: now, isNew: before.status === "skipped" });
  } else if (now?.status === "passed") {
    if (before.status === "failed") result.fixed.push({ before, now });
    if (before.status === "skipped") result.added.push(now);
  } else if (before.status !== "skipped") result.lost.push({ test: before, now });
}

function addNewTest(result: Comparison, test: TestResult): void {
  // The tests of a file that no longer loads are one failure, not many losses.
  const hidden = test.cause === "load" ? result.lost.filter((lost) => isWithin(lost.test, test)) : [];
  if (hidden.length > 0) result.lost = result.lost.filter((lost) => !hidden.includes(lost));
  if (test.status === "failed") result.broken.push({ test, isNew: hidden.length === 0 });
  result.added.push(test);
}

export const brokenFinding = ({ test, isNew }: Comparison["broken"][number]): Finding =>
  isNew
    ? finding("new_test_fails", "fail", `The new test ${test.id} fails.`, aboutTest(test))
    : finding("regression", "fail", `${test.id} passed before this change, and now fails.`, aboutTest(test));
