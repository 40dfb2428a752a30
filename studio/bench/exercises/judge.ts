import { clip, type Run } from "forge-agent";

const testsOf = (runs: Run[]) => runs.flatMap(({ tests }) => tests);

/** The tests that the stub's run took. A stub that doesn't load or build names none. */
const activeIn = (stub: Run[]) => testsOf(stub).filter(({ status, cause }) => status !== "skipped" && cause !== "load");

/** What the loop must make pass. Unnamed, a test that the stub fails too would be excused as an old failure. */
export function mustPassOf(stub: Run[]): string[] {
  const optional = testsOf(stub).filter(({ status }) => status === "skipped");
  // `must_pass` matches a part of an id.
  return activeIn(stub).flatMap(({ id }) => (optional.some((test) => test.id.includes(id)) ? [] : id));
}

/** Why a solution fails, or nothing where it passes. `stub` is the same suite, run on the exercise as it came. */
export function failureOf(runs: Run[], stub: Run[]): string | undefined {
  const broken = runs.find(({ state }) => state !== "ran");
  if (broken) return `${broken.state.replace("_", " ")}: ${clip(broken.output.trim(), 300)}`;
  const tests = testsOf(runs);
  const failed = tests.filter(({ status }) => status === "failed");
  if (failed[0]) return `${failed.length} of ${tests.length} tests failed, the first being ${failed[0].id}`;
  const passed = new Set(tests.filter(({ status }) => status === "passed").map(({ id }) => id));
  const missing = activeIn(stub).find(({ id }) => !passed.has(id));
  if (missing) return `${missing.id} did not run`;
  if (passed.size === 0) return "no test ran";
  return runs.some(({ exitCode }) => exitCode !== 0) ? "the test runner exited with an error" : undefined;
}

/** Why no solution could pass on this machine, told from the stub's run. A stub may well fail to build. */
export function obstacleOf(stub: Run[]): string | undefined {
  const unready = stub.find(({ state }) => state === "setup_failed");
  return unready && `Its set-up fails. Install what it needs: ${clip(unready.output.trim(), 2000)}`;
}

/** As where the student is to write the tests. */
export const hasNoTests = (stub: Run[]): boolean =>
  stub.every(({ state, tests }) => state === "ran" && tests.every(({ status }) => status === "skipped"));

export const namesAllTests = (stub: Run[]): boolean =>
  stub.every(({ state, tests }) => state === "ran" && tests.every(({ cause }) => cause !== "load"));

/** Tests inside the solution files, such as Rust's doctests, are the solver's to rewrite and prove nothing. */
export const withoutOwnTests = (runs: Run[], solution: readonly string[]): Run[] =>
  runs.map((run) => ({
    ...run,
    tests: run.tests.filter(({ file = "", cause }) => cause === "load" || !solution.includes(file)),
  }));
