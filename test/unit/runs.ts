// Test results as plain data, and an examination that answers from them, for the tests of the proof's rules.
import { compare } from "../../dist/kernel/proof/compare.js";

/**
 * A complete run, from ids and their statuses or fields. What stands before " > " in an id is its file. The exit code
 * agrees with the results, unless `more` says otherwise.
 */
export function run(results = {}, more = {}) {
  const tests = Object.entries(results).map(([id, result]) => ({
    id,
    file: id.split(" > ")[0],
    ...(typeof result === "string" ? { status: result } : result),
  }));
  const exitCode = Number(tests.some(({ status }) => status === "failed"));
  return { part: ".", state: "ran", tests, exitCode, output: "", ...more };
}

/** A run that gave no report. */
export const unfinished = (state, output = "") => run({}, { state, output, exitCode: null });

export const LOAD_FAILURE = { status: "failed", cause: "load" };
export const MISSING_NAME = { status: "failed", cause: "missing_name" };

export const ids = (tests) => tests.map(({ id }) => id);

const ROLES = { test: "test", config: "runner", md: "other" };
export const roleOf = (path) => ROLES[path.split(".").at(-1)] ?? "code";

/**
 * A change that edits the files `changed` and creates those `added`. `base` and `head` are the runs of its two sides.
 * `originals` is the run of the old tests on the new code, and `onBase` that of the new tests on the old code; a list
 * gives one for each round. `asked` records the runs that the step wanted.
 */
export function examination({ changed = ["a.code", "a.test"], added = [], base, head, successors, ...given }) {
  const paths = [...changed, ...added];
  const oldPaths = [...new Set([...changed, ...base.tests.map(({ file }) => file)])];
  const comparison = compare(base, head, successors);
  const store = new Map();
  const asked = [];
  return {
    asked,
    project: ".",
    whole: given.whole ?? true,
    demands: { kind: null, changes_tests: [], must_pass: [], ...given.demands },
    commands: given.commands ?? {},
    toolchain: { roleOf },
    change: {
      base: { id: "base", paths: oldPaths, has: (path) => oldPaths.includes(path) },
      head: { id: "head", has: () => true },
      files: paths.map((path) => ({ path, before: "", after: "" })),
    },
    results: async () => ({ base, head, comparison, isSound: comparison.broken.length === 0 }),
    baseline: async () => undefined,
    async treeOf({ restore }) {
      if (restore.length === 0) return "head";
      if (restore.length === paths.length) return "base";
      return restore.some((path) => roleOf(path) === "code") ? "onBase" : "originals";
    },
    async run(tree, { round = 0 } = {}) {
      asked.push(tree);
      const runs = [{ base, head, ...given }[tree] ?? []].flat();
      if (runs.length === 0) throw new Error(`This case has no run for the tree "${tree}".`);
      return runs[round] ?? runs[0];
    },
    shared: (key, make) => (store.has(key) ? store : store.set(key, make())).get(key),
  };
}
