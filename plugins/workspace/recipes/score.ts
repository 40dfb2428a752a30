import type { Run, TestResult, Toolchain } from "forge-agent";

/** Counts tests, once each. A recipe that runs the suite twice has the second results numbered. */
const countDistinct = (tests: readonly TestResult[]) => new Set(tests.map(({ id }) => id.replace(/ #\d+$/, ""))).size;

export const countPassed = ({ state, tests }: Run): number =>
  state === "ran" ? countDistinct(tests.filter(({ status }) => status === "passed")) : 0;

const countResults = ({ tests }: Run) => countDistinct(tests.filter(({ cause }) => cause !== "load"));

export const listFailed = ({ tests }: Run): TestResult[] => tests.filter(({ status }) => status === "failed");

export const isHealthy = (run: Run): boolean => countPassed(run) > 0 && listFailed(run).length === 0;

/** Whether a run passes more tests than another, with no fewer results, and without editing tracked code or tests. */
export function isBetter(run: Run, other: Run, { roleOf }: Pick<Toolchain, "roleOf">): boolean {
  const edits = run.rewrote?.some((path) => ["code", "test"].includes(roleOf(path)) && !other.rewrote?.includes(path));
  return countPassed(run) > countPassed(other) && countResults(run) >= countResults(other) && !edits;
}
