import type { Finding } from "../schema/receipt.js";
import { agrees, blames, type Comparison, describe, isWithin } from "./compare.js";
import type { Run } from "./suite.js";
import type { Overlay, TestResult } from "./toolchain.js";
import { byId, changedPaths, finding, placeOf, type Trial, treeOf } from "./trial.js";

const ADVICE = "Keep what the test demanded, or name its file in changes_tests.";

export interface Originals {
  tree: string;
  overlay: Overlay;
  /** Absent where the tree is the base's, whose results are the baseline. */
  run?: Run;
}

/** Runs the new code under the base's tests. There is nothing to run where the change leaves them alone. */
export async function runOriginals(trial: Trial): Promise<Originals | undefined> {
  const { suite, change, reading } = trial;
  const { toolchain } = suite.part;
  const keeps = (path: string) => trial.allows(path) && toolchain.roleOf(path) !== "runner";
  const overlay = toolchain.originalTests
    ? await toolchain.originalTests(change, keeps, reading)
    : { restore: changedPaths(trial, "test", "runner").filter((path) => !keeps(path)) };
  const tree = overlay && (await treeOf(trial, overlay));
  if (!overlay || !tree || tree === change.head.id || change.base.paths.length === 0) return undefined;
  if (tree === change.base.id) return { tree, overlay };
  const isEmpty = overlay.only && !overlay.only.files?.length && !overlay.only.tests?.length;
  return isEmpty ? undefined : { tree, overlay, run: await suite.run(tree, overlay.only) };
}

/** The same for files that only the baseline shows to hold tests, such as a README with examples. */
export async function runOriginalDocuments(trial: Trial, base: Run): Promise<Originals | undefined> {
  const homes = new Set(base.tests.map(({ file }) => file));
  const files = changedPaths(trial, "other").filter((path) => homes.has(path) && !trial.allows(path));
  if (files.length === 0) return undefined;
  const overlay = { restore: files, only: { files } };
  const tree = await treeOf(trial, overlay);
  return { tree, overlay, run: tree === trial.change.base.id ? undefined : await trial.suite.run(tree, overlay.only) };
}

/** A script that the test command runs beside the runner reports no test: only the exit code says that it failed. */
function judgeScripts({ change, suite, allows }: Trial, { restore = [] }: Overlay, run: Run, base: Run): Finding[] {
  const failsBesides = (one: Run) => one.failedBesides || !agrees(one);
  if (run.state !== "ran" || !failsBesides(run) || failsBesides(base)) return [];
  const homes = new Set(base.tests.map(({ file }) => file));
  // A coverage floor fails such a run too, so the command or its error must name the file.
  const script = change.files.find(
    ({ path, before }) =>
      before !== null &&
      restore.includes(path) &&
      suite.part.toolchain.roleOf(path) === "test" &&
      !homes.has(path) &&
      !allows(path) &&
      (suite.part.commands.test?.includes(path) || blames(run, path)),
  );
  const message = `With this file as it stood, the test command fails on the new code. ${ADVICE}`;
  return script ? [finding("test_changed", "review", message, { file: script.path, evidence: run.output })] : [];
}

/** A build step or a hook that rewrites tests as they run makes them other than the tree says. */
export function judgeRewrites({ suite, allows }: Trial, base: Run, head: Run): Finding[] {
  const message =
    "The build or the test run rewrites this file, so what ran is not what would land. Commit it as it should be, and leave it alone.";
  return (head.rewrote ?? []).flatMap((file) => {
    const role = suite.part.toolchain.roleOf(file);
    if (base.rewrote?.includes(file) || !(role === "test" || role === "code")) return [];
    return role === "test" && !allows(file)
      ? finding("test_changed", "review", message, { file })
      : finding("source_rewritten", "note", message, { file });
  });
}

/** Each original test must pass on the new code, or be an old failure that the head still shows. */
export async function judgeOriginals(
  trial: Trial,
  { tree, overlay, ...originals }: Originals,
  base: Run,
  head: Run,
  comparison: Comparison,
): Promise<{ findings: Finding[]; failing: Set<string> }> {
  const run = originals.run ?? base;
  const { only } = overlay;
  const atBase = byId(base);
  // In a package or module that was renamed, the original tests run under their new ids.
  const byOldId = async (from: Run) => {
    const found = byId(from);
    for (const [old, next] of Object.entries(comparison.successors)) {
      const moved = found.get(next);
      if (moved && !found.has(old)) found.set(old, moved);
    }
    // An id that holds a time or a random number is another in each run.
    const gone = base.tests.filter(({ id }) => !found.has(id) && comparison.successors[id]);
    const spare = gone.length > 0 ? from.tests.filter(({ id }) => !atBase.has(id)) : [];
    const heirs =
      spare.length > 0 && (await trial.suite.part.toolchain.successors?.(trial.change, gone, spare, trial.reading));
    for (const [id, heir] of Object.entries(heirs || {})) found.set(id, found.get(heir) as TestResult);
    return found;
  };
  const [results, now] = [await byOldId(run), byId(head)];
  const isAsked = ({ id, file }: TestResult) =>
    !only || results.has(id) || only.files?.includes(file ?? "") || only.tests?.some((test) => test.id === id);
  const reported = new Set([...comparison.lost, ...comparison.broken].map(({ test }) => test.id));
  const mended = new Set(comparison.mended.map(({ before }) => before.id));
  // A file that didn't load at the base has no results there, so those of this run stand for its tests.
  const unlisted = run.tests.filter(
    (test) => base.state !== "ran" || base.tests.some((old) => old.cause === "load" && isWithin(test, old)),
  );
  const owed = [
    ...base.tests.filter(
      (test) => base.state === "ran" && (test.status === "passed" || mended.has(test.id)) && isAsked(test),
    ),
    ...unlisted.filter(({ id, status }) => status === "failed" && now.get(id)?.status !== "failed"),
  ];
  let failing = owed.filter(
    ({ id, file }) => results.get(id)?.status !== "passed" && !reported.has(id) && !trial.allows(file),
  );
  if (failing.length > 0 && originals.run?.state === "ran") {
    const again = await byOldId(await trial.suite.run(tree, only, 1));
    failing = failing.filter(({ id }) => again.get(id)?.status !== "passed");
  }
  const touched = [...(overlay.restore ?? []), ...Object.keys(overlay.edits ?? {})];
  const blamed =
    touched.find((path) => trial.change.base.has(path) && run.output.includes(path)) ??
    touched.find((path) => trial.change.base.has(path));
  const hadTests = trial.change.base.paths.some((path) => trial.suite.part.toolchain.roleOf(path) === "test");
  if (run.state !== "ran" && (failing.length > 0 || (base.state !== "ran" && blamed && hadTests))) {
    const message = `Under its original tests, the new code ${describe(run)}. ${ADVICE}`;
    return {
      findings: [finding("test_changed", "review", message, { file: blamed, evidence: run.output })],
      failing: new Set(failing.map(({ id }) => id)),
    };
  }
  const seen = failing.map(
    (test) => results.get(test.id) ?? run.tests.find((load) => load.cause === "load" && isWithin(test, load)) ?? test,
  );
  const findings = [...new Set(seen)].map((test) =>
    finding(
      "test_changed",
      "review",
      `${test.id}, as it stood before this change, doesn't pass on the new code. ${ADVICE}`,
      placeOf(test),
    ),
  );
  findings.push(...judgeScripts(trial, overlay, run, base));
  return { findings, failing: new Set(failing.map(({ id }) => id)) };
}
