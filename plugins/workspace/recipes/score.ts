import type { Run, TestResult } from "forge-agent";
import type { ProjectHandle } from "#kernel";
import { describeFailures } from "#shared";
import { isInTestData, languageOf } from "#syntax";

type Subject = Pick<ProjectHandle, "toolchain" | "tree">;

/** Counts tests, once each. A recipe that runs the suite twice has the second results numbered. */
const countDistinct = (tests: readonly TestResult[]) => new Set(tests.map(({ id }) => id.replace(/ #\d+$/, ""))).size;

const listPassed = ({ state, tests }: Run) =>
  state === "ran" ? tests.filter(({ status }) => status === "passed") : [];

export const countPassed = (run: Run): number => countDistinct(listPassed(run));

const countResults = ({ tests }: Run) => countDistinct(tests.filter(({ cause }) => cause !== "load"));

export const listFailed = ({ tests }: Run): TestResult[] => tests.filter(({ status }) => status === "failed");

export const isHealthy = (run: Run): boolean => countPassed(run) > 0 && listFailed(run).length === 0;

/** With nothing to compare with, a smoke test must not stand for the suite. Half allows for helpers among the files. */
function coversTestFiles({ tests }: Run, { toolchain, tree }: Subject): boolean {
  const ran = new Set(tests.map(({ file }) => file));
  const all = tree.paths.filter((path) => toolchain.roleOf(path) === "test" && languageOf(path) && !isInTestData(path));
  return ran.has(undefined) || ran.size * 2 >= all.length;
}

/** Whether a run passes the tests that another does and more, with no fewer results, and edits no tracked code or test. */
export function isBetter(run: Run, other: Run, project: Subject): boolean {
  const { roleOf } = project.toolchain;
  const edits = run.rewrote?.some((path) => ["code", "test"].includes(roleOf(path)) && !other.rewrote?.includes(path));
  const passed = new Set(listPassed(run).map(({ id }) => id));
  const isWholeSuiteKnown =
    countResults(other) > 0 && other.state === "ran" && !other.tests.some(({ cause }) => cause === "load");
  const keepsAll =
    listPassed(other).every(({ id }) => passed.has(id)) && (isWholeSuiteKnown || coversTestFiles(run, project));
  return countPassed(run) > countPassed(other) && countResults(run) >= countResults(other) && keepsAll && !edits;
}

/** A failed assertion or a missing name is the code's fault, and may be the very task. Any other error may be the set-up's. */
export function describeFault(run: Run): string | undefined {
  if (run.state !== "ran") return run.state;
  const suspect = listFailed(run).filter(
    ({ message = "", cause }) => cause === "load" || (cause !== "missing_name" && !/\b(assert|expect)/i.test(message)),
  );
  return suspect.length > 0 ? describeFailures(suspect).errors : undefined;
}
