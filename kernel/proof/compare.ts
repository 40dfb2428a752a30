import type { Comparison, Run } from "../contracts/results.js";
import { type Finding, finding } from "../schema/receipt.js";
import { aboutTest, blames, byId, describeRun, exitCodeAgrees, isWithin } from "./results.js";

/** Why the head's run can't be compared test by test, where it can't. */
export function judgeRun(base: Run, head: Run, changed: readonly string[]): Finding | undefined {
  const evidence = head.output;
  // A runner that can't even start is the project's trouble. A crash or a hang in its tests is a real baseline.
  const reachedTests = head.state === "hung" || head.tests.length > 0;
  const isOwnFault = head.state === "build_failed" && changed.some((path) => blames(head, path) && !blames(base, path));
  if (head.state !== "ran" && head.state === base.state && !reachedTests && !isOwnFault)
    return finding(
      "BaselineNotReady",
      "unknown",
      `The project ${describeRun(head)}, with or without this change. Fix that first, or set project.commands.`,
      { evidence },
    );
  if (head.state === "setup_failed" || head.state === "build_failed")
    return finding("build_fails", "fail", `With this change the project ${describeRun(head)}. See the error below.`, {
      evidence,
    });
  if (head.state !== "ran")
    return finding(
      "no_results",
      "fail",
      `With this change the project ${describeRun(head)}. Let every test run to its end.`,
      { evidence },
    );
  if (head.tests.length === 0 && base.tests.length > 0)
    return finding(
      "no_results",
      "fail",
      `No test ran, where the base ran ${base.tests.length}. Let the tests run again.`,
      { evidence },
    );
  // A suite that exits 1 for its coverage floor, say, did so before the change too.
  if (!exitCodeAgrees(head) && (base.state !== "ran" || exitCodeAgrees(base) || base.exitCode !== head.exitCode))
    return finding(
      "no_results",
      "fail",
      `The test command exited with ${head.exitCode}, which its report doesn't bear out. Remove what makes them differ.`,
      { evidence },
    );
  return undefined;
}

/** An old failure explains a failing exit code, and must not hide that some other step of the command now fails too. */
export function judgeExit(base: Run, head: Run, { broken }: Comparison): Finding[] {
  const evidence = head.output;
  if (head.failedBesides && base.failedBesides === false && broken.length === 0) {
    const message = "With this change a step of the test command fails that is no test runner. See the error below.";
    return [finding("no_results", "fail", message, { evidence })];
  }
  const message = `The test command exits with ${head.exitCode} whatever its tests do, as it did before. Check why.`;
  return exitCodeAgrees(head) ? [] : [finding("exit_code_differs", "note", message, { evidence })];
}

/** Compares test by test. `successors` maps the old id of a test that only moved to its new one. */
export function compare(base: Run, head: Run, successors: Record<string, string> = {}): Comparison {
  const unclaimed = byId(head);
  const result: Comparison = { broken: [], lost: [], preexisting: [], fixed: [], added: [], successors };
  for (const before of base.state === "ran" ? base.tests : []) {
    const now = unclaimed.get(before.id) ?? unclaimed.get(successors[before.id] ?? "");
    if (now) unclaimed.delete(now.id);
    const loadsNow = !now && before.cause === "load" && head.tests.some((test) => isWithin(test, before));
    if (now?.status === "failed") {
      if (before.status === "failed") result.preexisting.push(now);
      else result.broken.push({ test: now, isNew: before.status === "skipped" });
    } else if (now?.status === "passed") {
      if (before.status === "failed") result.fixed.push({ before, now });
      if (before.status === "skipped") result.added.push(now);
    } else if (before.status !== "skipped" && !loadsNow) result.lost.push({ test: before, now });
  }
  for (const test of unclaimed.values()) {
    const hid = test.cause === "load" ? result.lost.filter((lost) => isWithin(lost.test, test)) : [];
    // The tests of a file that no longer loads are one failure, not many losses.
    if (hid.length > 0) result.lost = result.lost.filter((lost) => !hid.includes(lost));
    if (test.status === "failed") result.broken.push({ test, isNew: hid.length === 0 });
    result.added.push(test);
  }
  return result;
}

export const brokenFinding = ({ test, isNew }: Comparison["broken"][number]): Finding =>
  isNew
    ? finding("new_test_fails", "fail", `The new test ${test.id} fails.`, aboutTest(test))
    : finding("regression", "fail", `${test.id} passed before this change, and now fails.`, aboutTest(test));
