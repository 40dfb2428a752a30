import { clip, type Run } from "forge-agent";

const allTests = (runs: Run[]) => runs.flatMap(({ tests }) => tests);

/** The tests that ran on the stub. There are none if it doesn't load or build. */
const activeTests = (stub: Run[]) =>
  allTests(stub).filter(({ status, cause }) => status !== "skipped" && cause !== "load");

/** The tests to list in `must_pass`. Otherwise the proof would excuse them as pre-existing failures. */
export function requiredTestIds(stub: Run[]): string[] {
  const optional = allTests(stub).filter(({ status }) => status === "skipped");
  // `must_pass` matches a part of an id.
  return activeTests(stub).flatMap(({ id }) => (optional.some((test) => test.id.includes(id)) ? [] : id));
}

/** Returns why a solution fails, or undefined if it passes. `stub` is the same suite, run on the unsolved exercise. */
export function describeFailure(runs: Run[], stub: Run[]): string | undefined {
  const broken = runs.find(({ state }) => state !== "ran");
  if (broken) return `${broken.state.replace("_", " ")}: ${clip(broken.output.trim(), 300)}`;
  const tests = allTests(runs);
  const failed = tests.filter(({ status }) => status === "failed");
  if (failed[0]) return `${failed.length} of ${tests.length} tests failed, starting with ${failed[0].id}`;
  const passed = new Set(tests.filter(({ status }) => status === "passed").map(({ id }) => id));
  const missing = activeTests(stub).find(({ id }) => !passed.has(id));
  if (missing) return `${missing.id} did not run`;
  if (passed.size === 0) return "no test ran";
  return runs.some(({ exitCode }) => exitCode !== 0) ? "the test runner exited with an error" : undefined;
}

/** Returns a message if set-up failed, so that no solution could pass. A stub that fails to build is normal. */
export function describeSetupFailure(stub: Run[]): string | undefined {
  const unready = stub.find(({ state }) => state === "setup_failed");
  return unready && `The exercise's set-up failed. Install what it needs: ${clip(unready.output.trim(), 2000)}`;
}

/** True for an exercise in which the student writes the tests. */
export const hasNoTests = (stub: Run[]): boolean =>
  stub.every(({ state, tests }) => state === "ran" && tests.every(({ status }) => status === "skipped"));

export const namesAllTests = (stub: Run[]): boolean =>
  stub.every(({ state, tests }) => state === "ran" && tests.every(({ cause }) => cause !== "load"));

/** Drops tests inside the solution files, such as Rust's doctests, since the agent can rewrite them. */
export const withoutOwnTests = (runs: Run[], solution: readonly string[]): Run[] =>
  runs.map((run) => ({
    ...run,
    tests: run.tests.filter(({ file = "", cause }) => cause === "load" || !solution.includes(file)),
  }));
