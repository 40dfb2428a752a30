import type { TestResult } from "forge-agent";

/** Less than this is lost in the time that a runner takes to start. */
const NOTICEABLE_SECONDS = 0.5;

const secondsOf = (tests: readonly TestResult[]): number => tests.reduce((sum, { seconds = 0 }) => sum + seconds, 0);

/** Returns a test for whether some tests take a noticeable time, and more than `share` of the suite's. */
export function slowerThan(share: number, suite: readonly TestResult[]): (tests: readonly TestResult[]) => boolean {
  const limit = Math.max(NOTICEABLE_SECONDS, share * secondsOf(suite));
  return (tests) => secondsOf(tests) > limit;
}

export function inFiles(tests: readonly TestResult[], files: readonly (string | undefined)[]): TestResult[] {
  const wanted = new Set(files);
  return tests.filter(({ file }) => wanted.has(file));
}

/** The ids of the slow tests. Loading a file may mean running all of it, so each file counts as one, but those `loaded` anyway. */
export function slowTests(suite: readonly TestResult[], share: number, loaded: readonly string[]): Set<string> {
  const apart = new Set([...loaded, undefined]);
  const units = new Map<string | undefined, TestResult[]>();
  for (const test of suite) {
    const key = apart.has(test.file) ? test.id : test.file;
    const unit = units.get(key) ?? [];
    units.set(key, unit);
    unit.push(test);
  }
  const slow = [...units.values()].filter(slowerThan(share, suite));
  return new Set(slow.flat().map(({ id }) => id));
}
