import { type Examination, type Finding, finding, type Plugin, type Run, type TestResult } from "forge-agent";
import { aboutTest, blames, byId, describeRun, exitCodeAgrees, type Results, settleAll } from "#kernel";
import { type AlteredTests, markWaivable } from "./shared/intended-changes.js";
import { loadFailureOf } from "./shared/load-failure.js";
import {
  byOriginalId,
  mayChange,
  type OriginalsRun,
  runOriginalDocuments,
  runOriginals,
} from "./shared/originals-run.js";

const FIX =
  "If the task requires this, keep your change and say why: Forge then asks a person. Otherwise restore what the test demanded.";

interface Judgement {
  findings: Finding[];
  /** The ids of the original tests that don't pass on the new code. */
  failing: Set<string>;
}

const testChanged = (message: string, more: Partial<Finding>): Finding =>
  finding("test_changed", "review", message, { ...more, fix: FIX });

/** The original tests that this run must pass: all that passed before, or that the head claims to have fixed. */
export function requiredTests(
  { base, head, comparison }: Results,
  { overlay: { only } }: OriginalsRun,
  run: Run,
  seen: ReadonlyMap<string, TestResult>,
): TestResult[] {
  const now = byId(head);
  const fixed = new Set(comparison.fixed.map(({ before }) => before.id));
  const wasAsked = ({ id, file }: TestResult) =>
    !only || seen.has(id) || only.files?.includes(file ?? "") || only.tests?.some((test) => test.id === id);
  const passedBefore = base.tests.filter(
    ({ id, status }) => base.state === "ran" && (status === "passed" || fixed.has(id)),
  );
  // A file that didn't load at the base has no results there, so those of this run stand for its tests.
  const unlisted = run.tests.filter((test) => base.state !== "ran" || loadFailureOf(base, test));
  return [
    ...passedBefore.filter(wasAsked),
    ...unlisted.filter(({ id, status }) => status === "failed" && now.get(id)?.status !== "failed"),
  ];
}

/** Those that don't pass on the new code, twice over. Tests that are broken or lost on the head have their own findings. */
async function failingOriginals(examination: Examination, results: Results, originals: OriginalsRun) {
  const run = originals.run ?? results.base;
  const seen = await byOriginalId(examination, results, run);
  const { lost, broken } = results.comparison;
  const reported = new Set([...lost, ...broken].map(({ test }) => test.id));
  const isAllowed = mayChange(examination);
  const notPassing = requiredTests(results, originals, run, seen).filter(({ id }) => seen.get(id)?.status !== "passed");
  let failing = notPassing.filter(({ id, file }) => !reported.has(id) && !isAllowed(file));
  if (failing.length > 0 && originals.run?.state === "ran") {
    const rerun = await examination.run(originals.tree, { only: originals.overlay.only, round: 1 });
    const again = await byOriginalId(examination, results, rerun);
    failing = failing.filter(({ id }) => again.get(id)?.status !== "passed");
  }
  return { run, seen, notPassing, failing };
}

/** One finding where the original tests can't be run on the new code at all. */
function judgeUnrunnable(
  { change, toolchain }: Examination,
  { base }: Results,
  { overlay }: OriginalsRun,
  run: Run,
  failing: TestResult[],
): AlteredTests | undefined {
  if (run.state === "ran") return undefined;
  const restored = [...(overlay.restore ?? []), ...Object.keys(overlay.edits ?? {})].filter(change.base.has);
  const file = restored.find((path) => run.output.includes(path)) ?? restored[0];
  const hadTests = change.base.paths.some((path) => toolchain.roleOf(path) === "test");
  if (failing.length === 0 && !(base.state !== "ran" && file && hadTests)) return undefined;
  const found = testChanged(`Under its original tests, the new code ${describeRun(run)}.`, {
    file,
    evidence: run.output,
  });
  const altersRunner = restored.some((path) => toolchain.roleOf(path) === "runner");
  return { finding: found, how: "unloadable", tests: altersRunner ? [] : failing };
}

/** One finding for each test that fails, or for each file of them that no longer loads. */
function judgeFailures(run: Run, seen: ReadonlyMap<string, TestResult>, failing: TestResult[]): AlteredTests[] {
  const byFailure = new Map<TestResult, TestResult[]>();
  for (const test of failing) {
    const failure = seen.get(test.id) ?? loadFailureOf(run, test) ?? test;
    byFailure.set(failure, [...(byFailure.get(failure) ?? []), test]);
  }
  return [...byFailure].map(([failure, tests]) => ({
    finding: testChanged(
      `${failure.id}, as it stood before this change, doesn't pass on the new code.`,
      aboutTest(failure),
    ),
    how: failure.cause === "load" ? "unloadable" : "failing",
    tests,
  }));
}

/** A script that the test command runs beside the runner reports no test: only the exit code says that it failed. */
function judgeScripts(examination: Examination, { overlay }: OriginalsRun, run: Run, base: Run): Finding[] {
  const { change, toolchain, commands } = examination;
  const failsBesides = (one: Run) => one.failedBesides || !exitCodeAgrees(one);
  if (run.state !== "ran" || !failsBesides(run) || failsBesides(base)) return [];
  const testFiles = new Set(base.tests.map(({ file }) => file));
  const isAllowed = mayChange(examination);
  const scripts = (overlay.restore ?? []).filter(
    (path) => change.base.has(path) && toolchain.roleOf(path) === "test" && !testFiles.has(path) && !isAllowed(path),
  );
  // A coverage floor fails such a run too, so the command or its error must name the file.
  const file = scripts.find((path) => commands.test?.includes(path) || blames(run, path));
  const message = "With this file as it stood, the test command fails on the new code.";
  return file ? [testChanged(message, { file, evidence: run.output })] : [];
}

/** A build step or a hook that rewrites tests as they run makes them other than the tree says. */
function judgeRewrites(examination: Examination, { base, head }: Results): Finding[] {
  const message =
    "The build or the test run rewrites this file, so what ran is not what would land. Commit it as it should be, and leave it alone.";
  return (head.rewrote ?? []).flatMap((file) => {
    const role = examination.toolchain.roleOf(file);
    if (base.rewrote?.includes(file) || !(role === "test" || role === "code")) return [];
    return role === "test" && !mayChange(examination)(file)
      ? finding("test_changed", "review", message, { file })
      : finding("source_rewritten", "note", message, { file });
  });
}

/** `obsolete`: the ids of the original tests that don't pass on the new code. Only those have a reason to go. */
function judgeLost(
  examination: Examination,
  { comparison, ownCommand }: Results,
  obsolete: Set<string>,
): AlteredTests[] {
  const isAllowed = mayChange(examination);
  const lost = new Map([...(ownCommand?.comparison.lost ?? []), ...comparison.lost].map((one) => [one.test.id, one]));
  return [...lost.values()]
    .filter(({ test }) => !isAllowed(test.file))
    .map(({ test, now }) => {
      const message = `${test.id} ran before this change, and is now ${now ? "skipped or expected to fail" : "absent"}.`;
      const place = { ...aboutTest(now ?? { ...test, message: undefined }), test: test.id, fix: FIX };
      const tests = !now && obsolete.has(test.id) ? [test] : [];
      return { finding: finding("test_lost", "review", message, place), how: "lost", tests };
    });
}

async function judge(examination: Examination): Promise<Judgement> {
  const [sources, results] = await settleAll([runOriginals(examination), examination.results()]);
  if (!results) return { findings: [], failing: new Set() };
  const runs = [sources, await runOriginalDocuments(examination, results.base)].filter((one) => one !== undefined);

  const altered: AlteredTests[] = [];
  const others = judgeRewrites(examination, results);
  const failingIds = new Set<string>();
  const obsolete = new Set<string>();
  for (const originals of runs) {
    const { run, seen, notPassing, failing } = await failingOriginals(examination, results, originals);
    const unrunnable = judgeUnrunnable(examination, results, originals, run, failing);
    altered.push(...(unrunnable ? [unrunnable] : judgeFailures(run, seen, failing)));
    others.push(...judgeScripts(examination, originals, run, results.base));
    for (const { id } of failing) failingIds.add(id);
    for (const { id } of notPassing) obsolete.add(id);
  }
  altered.unshift(...judgeLost(examination, results, obsolete));
  return { findings: [...(await markWaivable(examination, results, altered)), ...others], failing: failingIds };
}

export const judgeOriginalTests = (examination: Examination): Promise<Judgement> =>
  examination.shared("original-tests", () => judge(examination));

export default {
  name: "proof-original-tests",
  apiVersion: 1,
  description: "Runs the new code under the base's tests, and reports each old test that was changed or lost.",
  required: true,
  apply(forge) {
    forge.hooks.examine.tapPromise("proof-original-tests", async (examination) => {
      const { findings } = await judgeOriginalTests(examination);
      return { findings };
    });
  },
} satisfies Plugin;
