import { posix } from "node:path";
import type { Examination, Overlay, Run, TestResult } from "forge-agent";
import picomatch from "picomatch";
import { byId, changedPaths, type Results } from "#kernel";

/** The new code under the base's tests. */
export interface OriginalsRun {
  tree: string;
  overlay: Overlay;
  /** Absent if the tree is the base's, whose results are the baseline. */
  run?: Run;
}

/** Returns a test for whether `changes_tests` names a file. */
export function mayChange({ demands, project }: Examination): (path?: string) => boolean {
  const matches = picomatch(demands.changes_tests.filter(Boolean), { dot: true });
  return (path) => path !== undefined && (matches(posix.join(project, path)) || matches(path));
}

/** There is nothing to run where the change leaves the tests alone. */
export async function runOriginals(examination: Examination): Promise<OriginalsRun | undefined> {
  const { change, toolchain, reading } = examination;
  const isAllowed = mayChange(examination);
  const keeps = (path: string) => isAllowed(path) && toolchain.roleOf(path) !== "runner";
  const overlay = toolchain.originalTests
    ? await toolchain.originalTests(change, keeps, reading)
    : { restore: changedPaths(change, toolchain, "test", "runner").filter((path) => !keeps(path)) };
  const tree = overlay && (await examination.treeOf(overlay));
  if (!overlay || !tree || tree === change.head.id || change.base.paths.length === 0) return undefined;
  if (tree === change.base.id) return { tree, overlay };
  const { only } = overlay;
  const isEmpty = only && !only.files?.length && !only.tests?.length;
  return isEmpty ? undefined : { tree, overlay, run: await examination.run(tree, { only }) };
}

/** The same for files that only the baseline shows to hold tests, such as a README with examples. */
export async function runOriginalDocuments(examination: Examination, base: Run): Promise<OriginalsRun | undefined> {
  const { change, toolchain } = examination;
  const isAllowed = mayChange(examination);
  const testFiles = new Set(base.tests.map(({ file }) => file));
  const files = changedPaths(change, toolchain, "other").filter((path) => testFiles.has(path) && !isAllowed(path));
  if (files.length === 0) return undefined;
  const overlay = { restore: files, only: { files } };
  const tree = await examination.treeOf(overlay);
  return {
    tree,
    overlay,
    run: tree === change.base.id ? undefined : await examination.run(tree, { only: overlay.only }),
  };
}

/** A run's results by the ids that the base gave them. In a module that was renamed, the original tests run under new ids. */
export async function byOriginalId(
  { change, toolchain, reading }: Examination,
  { base, comparison }: Results,
  run: Run,
): Promise<Map<string, TestResult>> {
  const found = byId(run);
  for (const [old, next] of Object.entries(comparison.successors)) {
    const moved = found.get(next);
    if (moved && !found.has(old)) found.set(old, moved);
  }
  // An id that holds a time or a random number is another in each run.
  const atBase = byId(base);
  const gone = base.tests.filter(({ id }) => !found.has(id) && comparison.successors[id]);
  const spare = gone.length > 0 ? run.tests.filter(({ id }) => !atBase.has(id)) : [];
  const successors = spare.length > 0 ? await toolchain.successors?.(change, gone, spare, reading) : undefined;
  for (const [id, successor] of Object.entries(successors ?? {})) found.set(id, found.get(successor) as TestResult);
  return found;
}
