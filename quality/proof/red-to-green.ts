import { type Conclusion, type Examination, type Finding, finding, type Plugin, type TestResult } from "forge-agent";
import { byId, inProject, type Results, settleAll } from "#kernel";
import { someOf } from "#shared";
import { judgeOriginalTests } from "./original-tests.js";
import { loadFailureOf } from "./shared/load-failure.js";
import { needsTests } from "./shared/needs-tests.js";
import { type OnBase, runOnBase, treeOnBase } from "./shared/on-base.js";
import { inFiles, slowerThan } from "./shared/slow-tests.js";

/** A test that passes on the head and not on the base's code. `weak`: it failed only for a missing name. */
export interface Red {
  test: TestResult;
  weak: boolean;
}

/** What the step found in one project. `unrun`: the change's tests that are skipped, or whose file never loads. */
interface Found {
  project: string;
  red: Red[];
  unrun: TestResult[];
}

/** If the changed test files hold most of the suite, it is quicker to learn the new tests' ids and try only those. */
async function runNewTestsAlone(examination: Examination): Promise<OnBase | undefined> {
  const { change, demands } = examination;
  const [base, onBase] = await Promise.all([examination.baseline({ stored: true }), treeOnBase(examination)]);
  if (!base || !onBase || !slowerThan(0.5, base.tests)(inFiles(base.tests, onBase.overlay.only?.files ?? [])))
    return undefined;
  const old = byId(base);
  const head = await examination.run(change.head.id, { ownCommand: true });
  const tests = head.tests.filter(({ id, status }) => status === "passed" && !old.has(id));
  if (tests.length === 0) return undefined;
  const only = { tests, byName: true };
  const [run, control] = await settleAll([
    examination.run(onBase.tree, { only, ownCommand: true }),
    examination.run(change.head.id, { only, round: 1, ownCommand: true }),
  ]);
  // A test may fail just for running without the others.
  const alone = byId(control);
  if (tests.some(({ id }) => alone.get(id)?.status !== "passed")) return undefined;
  const shows = (test: TestResult) =>
    test.status === "failed" && !old.has(test.id) && (test.cause === undefined || demands.kind !== "fix");
  return run.tests.some(shows) ? { overlay: { ...onBase.overlay, only }, run } : undefined;
}

export function redToGreen({ base, head, comparison }: Omit<Results, "isSound">, onBase?: OnBase): Red[] {
  const added = new Set(comparison.added.map(({ id }) => id));
  const fixed = new Set(comparison.fixed.map(({ now }) => now.id));
  const onOldCode = onBase && byId(onBase.run);
  // `own`: it is red by its own doing, and not just for sharing a file with a new test.
  const judge = (test: TestResult): { weak: boolean; own: boolean } | undefined => {
    const there = onOldCode?.get(test.id);
    const isNew = added.has(test.id);
    if (there?.status === "passed") return undefined;
    const failedAtBase = fixed.has(test.id) || (isNew && loadFailureOf(base, test)) || (base.state !== "ran" && !there);
    if (failedAtBase) return { weak: false, own: true };
    if (there?.status === "failed") return { weak: there.cause !== undefined, own: true };
    if (!onBase || there) return undefined;
    const { run, overlay } = onBase;
    const didNotLoad = run.state !== "ran" || loadFailureOf(run, test) !== undefined;
    if (!isNew && !(didNotLoad && overlay.only?.files?.includes(test.file ?? ""))) return undefined;
    return { weak: run.state !== "crashed" && run.state !== "hung", own: isNew };
  };
  const red = head.tests.flatMap((test) => {
    const verdict = test.status === "passed" ? judge(test) : undefined;
    return verdict ? [{ test, ...verdict }] : [];
  });
  return red.some(({ own }) => own) ? red.filter(({ own }) => own) : red;
}

/** The tests of one project that went from red to green. */
export async function redTests(examination: Examination): Promise<Red[]> {
  const find = async (): Promise<Found> => {
    const starting = examination.whole
      ? runNewTestsAlone(examination).then((short) => short ?? runOnBase(examination))
      : undefined;
    const [onBase, results, originals] = await settleAll([
      starting,
      examination.results(),
      judgeOriginalTests(examination),
    ]);
    if (!results) return { project: examination.project, red: [], unrun: [] };
    // An old failure counts as fixed only if the test passes as it was written.
    const editedToPass = results.comparison.fixed.filter(({ before }) => originals.failing.has(before.id));
    const red = redToGreen({ ...results, ...results.ownCommand }, onBase).filter(
      ({ test }) => !editedToPass.some(({ now }) => now.id === test.id),
    );
    const { added, preexisting } = results.comparison;
    const isChanged = ({ file }: TestResult) => examination.change.files.some(({ path }) => path === file);
    const unrun = [
      ...added.filter(({ status }) => status === "skipped"),
      ...preexisting.filter((test) => test.cause === "load" && isChanged(test)),
    ];
    return { project: examination.project, red, unrun };
  };
  return (await examination.shared("red-to-green", find)).red;
}

function judgeMustPass(wanted: string, tests: readonly TestResult[]): Finding[] {
  const matching = tests.filter(({ id }) => id.includes(wanted));
  const short = matching.find(({ status }) => status !== "passed");
  if (matching.length > 0 && !short) return [];
  const seen = short
    ? `${short.id} ${short.status === "failed" ? "did not pass" : "was skipped"}`
    : "no test with that in its id ran";
  const more = { file: short?.file, line: short?.line, fix: "Make it run and pass." };
  return [finding("must_pass", "fail", `must_pass names "${wanted}", and ${seen}.`, more)];
}

/** A feature or a fix needs a test that shows it. */
function judgeUntested(
  { demands: { kind }, findings }: Conclusion,
  projects: readonly Found[],
  changesCode: boolean,
): Finding[] {
  const red = projects.flatMap((project) => project.red);
  if (red.some(({ weak }) => !weak || kind !== "fix")) return [];
  // The test is there, and its failure is reported already.
  if (findings().some(({ code }) => code === "new_test_fails" || code === "setup_fault")) return [];
  const { message, ...more } = explainUntested(
    red,
    projects.flatMap(({ unrun }) => unrun),
  );
  if (needsTests(kind)) return [finding("untested_change", "review", message, more)];
  return kind === null && changesCode ? [finding("untested_change", "note", message, more)] : [];
}

function explainUntested(red: readonly Red[], unrun: readonly TestResult[]): Partial<Finding> & { message: string } {
  if (red.length > 0)
    return {
      message:
        "The new tests fail on the old code only for a missing name, which shows no fault. Add a test that shows the fault itself.",
    };
  const unloaded = unrun.find(({ cause }) => cause === "load");
  if (unloaded)
    return {
      message: `The changed tests in ${unloaded.id} never ran, because it doesn't load here, with or without the change. Fix the set-up, or run them yourself.`,
      evidence: unloaded.message,
      needs_person: true,
    };
  if (unrun.length === 0)
    return { message: "No test fails without this change and passes with it. Add one that does." };
  const ids = unrun.map(({ id }) => id);
  return {
    message: `The new tests are skipped here, so nothing shows that the change works: ${someOf(ids, 5)}.`,
    evidence: unrun[0]?.message,
    fix: "If the change can be tested on this machine, add a test that runs here.",
  };
}

export default {
  name: "proof-red-to-green",
  apiVersion: 1,
  description:
    "Runs the new tests on the old code. A feature or a fix needs one that fails there, and `must_pass` its own.",
  required: true,
  apply(forge) {
    forge.hooks.examine.tapPromise("proof-red-to-green", async (examination) => {
      await redTests(examination);
    });
    forge.hooks.conclude.tapPromise("proof-red-to-green", async (conclusion) => {
      const { whole, tests, demands, change } = conclusion;
      const found = conclusion.shared<Promise<Found>>("red-to-green");
      // A project whose step failed has its finding already.
      const projects = (await Promise.allSettled(found)).flatMap((one) =>
        one.status === "fulfilled" ? one.value : [],
      );
      const red_to_green = projects.flatMap(({ project, red }) => red.map(({ test }) => inProject(project, test.id)));
      if (!whole || !tests) return { red_to_green };
      const changesCode = change.files.some(({ path }) => forge.roleOf(path) === "code");
      const findings = [
        ...demands.must_pass.flatMap((wanted) => judgeMustPass(wanted, tests)),
        ...judgeUntested(conclusion, projects, changesCode),
      ];
      return { findings, red_to_green };
    });
  },
} satisfies Plugin;
