import type { Examination, Run, TestResult } from "forge-agent";
import { changedPaths } from "#kernel";
import type { Candidate } from "#shared";
import { inFiles, slowTests } from "./slow-tests.js";

export interface Seen {
  base: Run;
  head: Run;
  /** The tests that went from red to green, and then those that are new. */
  fresh: TestResult[];
}

/** An old test, or file of them, is slow where it takes more than this of the suite's time. */
export const SLOW_SHARE = 0.05;

/**
 * The tests that the tripwire may copy, best first. Rigging works only if its file is loaded, so each changed file
 * keeps a test that loads it, however slow. The base says what is slow, so that no change can.
 */
export async function selectCandidates(
  { change, toolchain, reading }: Examination,
  { base, head, fresh }: Seen,
): Promise<Candidate[]> {
  const touched = change.files.map(({ path }) => path);
  const passing = [...new Set([...fresh, ...inFiles(head.tests, touched), ...head.tests])].filter(
    ({ status }) => status === "passed",
  );
  const slow = slowTests(base.tests, SLOW_SHARE, touched);
  if (slow.size === 0) return passing;

  const quickFirst = passing.toSorted((a, b) => Number(slow.has(a.id)) - Number(slow.has(b.id)));
  const kept = new Set(passing.filter((test) => fresh.includes(test)));
  const related = new Set<TestResult>();
  for (const path of changedPaths(change, toolchain, "code", "test").filter(change.head.has)) {
    const holdsTests = passing.some(({ file }) => file === path);
    const files = holdsTests ? [path] : await toolchain.reach?.(change.head, [path], reading);
    if (!files && kept.size === 0) return passing;
    const loading = files ? inFiles(quickFirst, [...files, undefined]) : quickFirst;
    if (loading[0] && !loading.some((test) => kept.has(test))) kept.add(loading[0]);
    for (const test of loading) related.add(test);
  }
  // What configures the runner may favour any test.
  const touchesRunner = changedPaths(change, toolchain, "runner", "lock").length > 0;
  const others = passing
    .filter((test) => !kept.has(test) && (touchesRunner || related.has(test) || !slow.has(test.id)))
    .map((test) => ({ ...test, costly: slow.has(test.id) }));
  return [...kept, ...others];
}
