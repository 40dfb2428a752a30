import { allEnded } from "../process/deadline.js";
import type { Demands, Finding } from "../schema/receipt.js";
import { type Comparison, isWithin } from "./compare.js";
import { inFiles, slowerThan } from "./pace.js";
import type { Run } from "./suite.js";
import type { Overlay, TestResult } from "./toolchain.js";
import { byId, changedPaths, finding, type Trial, treeOf } from "./trial.js";

/** A test that passes on the head and not on the base's code. `weak`: it failed only for a missing name. */
export interface Red {
  test: TestResult;
  weak: boolean;
}

export interface OnBase {
  run: Run;
  overlay: Overlay;
}

/** Runs the head's tests on the base's code. There is nothing to run where the change has no tests of its own. */
export async function runOnBase(trial: Trial, stored?: Run): Promise<OnBase | undefined> {
  const { suite, change, reading } = trial;
  const { toolchain } = suite.part;
  const files = changedPaths(trial, "test").filter((path) => change.head.has(path));
  const product = changedPaths(trial, "code", "other");
  // A change to dependencies alone is the product's change.
  const restore = product.length > 0 ? product : changedPaths(trial, "runner", "lock");
  const overlay = toolchain.testsOnBase
    ? await toolchain.testsOnBase(change, reading)
    : files.length > 0
      ? { restore, only: { files } }
      : undefined;
  const tree = overlay && (await treeOf(trial, overlay));
  if (!overlay || !tree || tree === change.head.id) return undefined;
  const shortcut = stored && (await runNewTestsAlone(trial, tree, overlay, stored));
  return shortcut ?? { overlay, run: await suite.run(tree, overlay.only) };
}

/** Where the changed test files hold most of the suite, it is quicker to learn the new tests' ids and try only those. */
async function runNewTestsAlone(
  { suite, change, demands }: Trial,
  tree: string,
  overlay: Overlay,
  base: Run,
): Promise<OnBase | undefined> {
  if (!slowerThan(0.5, base.tests)(inFiles(base.tests, overlay.only?.files ?? []))) return undefined;
  const old = byId(base);
  const tests = (await suite.run(change.head.id)).tests.filter(({ id, status }) => status === "passed" && !old.has(id));
  if (tests.length === 0) return undefined;
  const only = { tests, byName: true };
  const [run, control] = await allEnded([suite.run(tree, only), suite.run(change.head.id, only, 1)]);
  // A test may fail just for running without the others.
  const alone = byId(control);
  if (tests.some(({ id }) => alone.get(id)?.status !== "passed")) return undefined;
  const shows = (test: TestResult) =>
    test.status === "failed" && !old.has(test.id) && (test.cause === undefined || demands.kind !== "fix");
  const isShown = run.tests.some(shows);
  return isShown ? { overlay: { ...overlay, only }, run } : undefined;
}

export function redToGreen(base: Run, head: Run, comparison: Comparison, onBase?: OnBase): Red[] {
  const passing = head.tests.filter(({ status }) => status === "passed");
  const [added, mended] = [new Set(comparison.added), new Set(comparison.mended.map(({ now }) => now))];
  const results = onBase && byId(onBase.run);
  const loadFailure = (run: Run | undefined, test: TestResult) =>
    run?.tests.some((load) => load.cause === "load" && isWithin(test, load));
  const red = passing.flatMap((test): (Red & { own: boolean })[] => {
    const there = results?.get(test.id);
    if (there?.status === "passed") return [];
    if (mended.has(test) || (added.has(test) && loadFailure(base, test)) || (base.state !== "ran" && !there))
      return [{ test, weak: false, own: true }];
    if (there?.status === "failed") return [{ test, weak: there.cause !== undefined, own: true }];
    if (!onBase || there) return [];
    const { run, overlay } = onBase;
    const wasAsked = added.has(test) || overlay.only?.files?.includes(test.file ?? "");
    const crashed = run.state === "crashed" || run.state === "hung";
    return wasAsked && (run.state !== "ran" || loadFailure(run, test) || added.has(test))
      ? [{ test, weak: !crashed, own: added.has(test) }]
      : [];
  });
  // Old tests that only share a file with a new one are red by accident.
  return red.some(({ own }) => own) ? red.filter(({ own }) => own) : red;
}

/** What the epic asked for: its `must_pass` tests, and for a feature or a fix, a test that shows it. */
export function judgeDemands(
  { kind, must_pass }: Demands,
  tests: readonly TestResult[],
  red: readonly Red[],
  changesCode: boolean,
): Finding[] {
  const findings = must_pass.flatMap((wanted) => {
    const matching = tests.filter(({ id }) => id.includes(wanted));
    const short = matching.find(({ status }) => status !== "passed");
    if (matching.length > 0 && !short) return [];
    const seen = short
      ? `${short.id} ${short.status === "failed" ? "did not pass" : "was skipped"}`
      : "no test with that in its id ran";
    return finding("must_pass", "fail", `must_pass names "${wanted}", and ${seen}. Make it run and pass.`, {
      file: short?.file,
      line: short?.line,
    });
  });
  if (red.some(({ weak }) => !weak || kind !== "fix")) return findings;
  const message =
    red.length > 0
      ? "The new tests fail on the old code only for a missing name, which shows no fault. Add a test that shows the fault itself."
      : "No test fails without this change and passes with it. Add one that does.";
  if (kind === "feature" || kind === "fix") findings.push(finding("untested_change", "review", message));
  else if (kind === null && changesCode) findings.push(finding("untested_change", "note", message));
  return findings;
}
