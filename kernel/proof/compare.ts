import { posix } from "node:path";
import type { Finding } from "../schema/receipt.js";
import type { Run } from "./suite.js";
import type { TestResult } from "./toolchain.js";
import { byId, finding, placeOf } from "./trial.js";

/** The runner's exit code says what its report says. */
export const agrees = (run: Run): boolean =>
  (run.exitCode === 0) === run.tests.every(({ status }) => status !== "failed");

const STATES: Record<Run["state"], string> = {
  ran: "ran",
  setup_failed: "can't be set up",
  build_failed: "doesn't build",
  crashed: "ends its test run with no complete report",
  hung: "runs out of time in its tests",
};
export const describe = (run: Run): string => STATES[run.state];

/** Compilers name a fault's place as `file:12`, `file(12` or `file:[12`. */
export const blames = ({ output }: Run, path: string): boolean =>
  output
    .split(posix.basename(path))
    .slice(1)
    .some((rest) => /^[:(]\[?\d/.test(rest));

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
      `The project ${describe(head)}, with or without this change. Mend that first, or set project.commands.`,
      { evidence },
    );
  if (head.state === "setup_failed" || head.state === "build_failed")
    return finding("build_fails", "fail", `With this change the project ${describe(head)}. Mend the error shown.`, {
      evidence,
    });
  if (head.state !== "ran")
    return finding(
      "no_results",
      "fail",
      `With this change the project ${describe(head)}. Let every test run to its end.`,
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
  if (!agrees(head) && (base.state !== "ran" || agrees(base) || base.exitCode !== head.exitCode))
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
    const message = "With this change a step of the test command fails that is no test runner. Mend the error shown.";
    return [finding("no_results", "fail", message, { evidence })];
  }
  const message = `The test command exits with ${head.exitCode} whatever its tests do, as it did before. Check why.`;
  return agrees(head) ? [] : [finding("exit_code_differs", "note", message, { evidence })];
}

export interface Comparison {
  /** Failing on the head, and not forgiven. */
  broken: { test: TestResult; isNew: boolean }[];
  /** Ran at the base, and is now absent or skipped. */
  lost: { test: TestResult; now?: TestResult }[];
  forgiven: TestResult[];
  /** Failed at the base and passes on the head, each under its id at the base and on the head. */
  mended: { before: TestResult; now: TestResult }[];
  added: TestResult[];
  /** The new id of each test that only moved, by its old one. */
  successors: Record<string, string>;
}

/** Compares test by test. `successors` maps the old id of a test that only moved to its new one. */
export function compare(base: Run, head: Run, successors: Record<string, string> = {}): Comparison {
  const unclaimed = byId(head);
  const result: Comparison = { broken: [], lost: [], forgiven: [], mended: [], added: [], successors };
  for (const before of base.state === "ran" ? base.tests : []) {
    const now = unclaimed.get(before.id) ?? unclaimed.get(successors[before.id] ?? "");
    if (now) unclaimed.delete(now.id);
    const loadsNow = !now && before.cause === "load" && head.tests.some((test) => isWithin(test, before));
    if (now?.status === "failed") {
      if (before.status === "failed") result.forgiven.push(now);
      else result.broken.push({ test: now, isNew: before.status === "skipped" });
    } else if (now?.status === "passed") {
      if (before.status === "failed") result.mended.push({ before, now });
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

/** Whether a test belongs to the file or package that `load` stands for. */
export const isWithin = (test: TestResult, load: TestResult): boolean =>
  (load.file !== undefined && test.file === load.file) ||
  (test.id.startsWith(load.id) && /^[\s:.#>]/.test(test.id.slice(load.id.length)));

export const brokenFinding = ({ test, isNew }: Comparison["broken"][number]): Finding =>
  isNew
    ? finding("new_test_fails", "fail", `The new test ${test.id} fails. Make it pass.`, placeOf(test))
    : finding(
        "regression",
        "fail",
        `${test.id} passed before this change, and now fails. Mend the code.`,
        placeOf(test),
      );

export const lostFinding = ({ test, now }: Comparison["lost"][number]): Finding =>
  finding(
    "test_lost",
    "review",
    `${test.id} ran before this change, and is now ${now ? "skipped or expected to fail" : "absent"}. Bring it back, or name its file in changes_tests.`,
    now ? placeOf(now) : { file: test.file, line: test.line },
  );
