import { posix } from "node:path";
import type { Forge, Run, TestResult } from "forge-agent";

/** The results of one test file that a model wrote. */
export interface TestFileRun {
  tests: TestResult[];
  /** Set if none of its tests ran. `output` is the runner's. */
  fault?: { kind: "hangs" | "no_tests" | "not_loaded"; output: string };
}

/** The tests that the project has without the added files. */
type Known = readonly Pick<TestResult, "id">[];
type TestFile = { path: string; content: string };

/** The tests of some runs that come from `paths`. Where a runner names no file, those are the ones that `known` lacks. */
export function findOwnTests(runs: readonly Run[], paths: readonly string[], known: Known): TestResult[] {
  // In a repository of several projects, a known id starts with its project's folder.
  const isKnown = ({ id }: TestResult) => known.some((other) => other.id.endsWith(id));
  return runs
    .flatMap(({ part, tests }) => tests.map((test) => ({ ...test, file: test.file && posix.join(part, test.file) })))
    .filter((test) => (test.file && paths.includes(test.file)) || ((!test.file || test.cause) && !isKnown(test)));
}

const hasRun = ({ cause, file, id }: TestResult): boolean => cause !== "load" && id !== file;

/** Whether a model may write a test at this path. It can't touch the product or the runner. */
export const isTestPath = (forge: Pick<Forge, "roleOf">, path: string): boolean =>
  path === posix.normalize(path) && !/^\/|(^|\/)\./.test(path) && forge.roleOf(path) === "test";

/**
 * Runs generated test files, and returns a result for each. They run together first. One broken file can stop a whole
 * build, so each file that this left without a result then runs alone.
 */
export async function runTestFiles(
  files: readonly TestFile[],
  run: (files: Record<string, string>) => Promise<Run[]>,
  known: Known,
): Promise<TestFileRun[]> {
  const together = Object.fromEntries(files.map(({ path, content }) => [path, content]));
  const runs = Object.keys(together).length > 1 ? await run(together) : [];
  const finished = runs.filter(({ state }) => state === "ran");
  const results: TestFileRun[] = [];
  for (const { path, content } of files) {
    const tests = findOwnTests(finished, [path], known).filter((test) => test.file === path && hasRun(test));
    const isAnswered = together[path] === content && tests.length > 0;
    results.push(isAnswered ? { tests } : readLoneRun(await run({ [path]: content }), path, known));
  }
  return results;
}

function readLoneRun(runs: Run[], path: string, known: Known): TestFileRun {
  const own = findOwnTests(runs, [path], known);
  const state = runs.find((one) => one.state !== "ran")?.state;
  if (!state && own.some(hasRun)) return { tests: own.filter(hasRun) };
  const output = own.map(({ message }) => message).join("\n") || runs.map((one) => one.output).join("\n");
  if (state === "hung") return { tests: [], fault: { kind: "hangs", output } };
  return { tests: [], fault: { kind: state || own.length > 0 ? "not_loaded" : "no_tests", output } };
}
