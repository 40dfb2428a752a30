import { posix } from "node:path";
import type { FileChange } from "forge-agent";
import type { Edits } from "#kernel";
import type { Dialect, Renames, RunnerFile } from "./dialect.js";
import { graftInlineTests, inlineTestsOf } from "./inline-tests.js";
import { findRenames, renameEdits } from "./renames.js";
import { type ChangeData, type Sides, type Source, sidesOf } from "./source-file.js";
import { renameWords, splice } from "./text.js";

/**
 * An overlay, and the test files to run. The tests that import those files are added later. Without `files`, the whole
 * suite runs.
 */
export interface OverlayDraft {
  restore: string[];
  edits: Edits;
  files?: string[];
}

/** Whether the changed lines of a test file may alter what tests in other files see. */
export function addsGlobalSideEffects(
  dialect: Dialect,
  { changedLines }: FileChange,
  source: Source | undefined,
): boolean {
  const changed = new Set(changedLines);
  return ((source?.root && dialect.globalSideEffects?.(source.root)) || []).some((node) => {
    const { start, end } = node.range();
    return Array.from({ length: end.line - start.line + 1 }, (_, i) => start.line + i + 1).some((n) => changed.has(n));
  });
}

function runnerFiles(dialect: Dialect, change: ChangeData, restore: string[], renames: Renames): RunnerFile[] {
  const inBase = new Set(change.basePaths);
  const inHead = new Set(change.headPaths);
  const removed = restore.filter((path) => !inBase.has(path));
  const restoredFiles = restore.filter((path) => !inHead.has(path));
  return change.files
    .filter(({ path }) => dialect.roleOf(path) === "runner")
    .map(({ path, before, after }) => ({ path, before, after, removed, restoredFiles, renames }));
}

const productOf = (dialect: Dialect, side: Map<string, Source>) =>
  [...side.values()].filter(({ path }) => dialect.roleOf(path) === "code");

const hasTests = ({ before, after }: Sides, path: string) =>
  Boolean(before.get(path)?.tests.length || after.get(path)?.tests.length);

/** The new code under the base's tests. The files in `kept` stay as the head has them. */
export async function originalTests(
  dialect: Dialect,
  { kept, ...change }: ChangeData & { kept: string[] },
): Promise<OverlayDraft> {
  const sides = sidesOf(dialect, change.files);
  const renames = findRenames(dialect, change, sides, (path) => dialect.roleOf(path) === "code");
  const matches = new Map(change.files.map(({ path, movedFrom }) => [movedFrom, path]));
  const renamesIn = (old: Source) =>
    renameEdits(dialect, renames, old, sides.after.get(matches.get(old.path) ?? old.path));
  const isKept = (path: string) => kept.includes(path);
  const servesKept = (path: string) =>
    !sides.before.has(path) &&
    !hasTests(sides, path) &&
    kept.some((user) => sides.after.get(user)?.text.includes(posix.parse(path).name));
  const tests = change.files.filter(
    ({ path }) => dialect.roleOf(path) === "test" && !isKept(path) && !servesKept(path),
  );

  const restore = tests.map(({ path }) => path);
  const edits: Edits = {};
  let isLocal = tests.every(
    (file) => hasTests(sides, file.path) && !addsGlobalSideEffects(dialect, file, sides.after.get(file.path)),
  );
  for (const runner of runnerFiles(dialect, change, [...restore], renames)) {
    const merged = await dialect.mergeRunner?.(runner);
    if (merged === runner.after) continue;
    if (merged === undefined) restore.push(runner.path);
    else edits[runner.path] = merged;
    isLocal = false;
  }
  for (const old of restore.flatMap((path) => sides.before.get(path) ?? [])) {
    const text = splice(old.text, renamesIn(old));
    if (text !== old.text) edits[old.path] = text;
  }

  const targetPath = (path: string) => renames.files.get(path) ?? path;
  const grafted = graftInlineTests(dialect, {
    targets: productOf(dialect, sides.after).filter(({ path }) => !isKept(path)),
    sources: productOf(dialect, sides.before).filter(({ path }) => !isKept(targetPath(path))),
    targetPath,
    editsOf: renamesIn,
    keyOf: (key) => renameWords(key, renames.names),
  });
  const inline = [...grafted].filter(([path, text]) => text !== sides.after.get(path)?.text);
  const files = [...tests.map(({ path }) => path), ...inline.map(([path]) => path)];
  return { restore, edits: { ...edits, ...Object.fromEntries(inline) }, files: isLocal ? files : undefined };
}

/** The base's code under the head's tests, or undefined if the change has no tests of its own. */
export async function testsOnBase(dialect: Dialect, change: ChangeData): Promise<OverlayDraft | undefined> {
  const sides = sidesOf(dialect, change.files);
  const pathsOf = (...roles: string[]) =>
    change.files.map(({ path }) => path).filter((path) => roles.includes(dialect.roleOf(path)));
  const inHead = new Set(change.headPaths);
  const tests = pathsOf("test").filter((path) => inHead.has(path));
  const origins = new Map(change.files.map(({ path, movedFrom }) => [path, movedFrom]));
  const grafted = graftInlineTests(dialect, {
    targets: productOf(dialect, sides.before),
    sources: productOf(dialect, sides.after),
    targetPath: (path) => origins.get(path) ?? path,
    editsOf: () => [],
    keyOf: (key) => key,
  });
  const inline = [...grafted].filter(([path, text]) => text !== sides.before.get(path)?.text);
  const addedWithTests = productOf(dialect, sides.after).filter(
    (source) => !sides.before.has(origins.get(source.path) ?? source.path) && inlineTestsOf(dialect, source).length > 0,
  );
  if (tests.length + inline.length + addedWithTests.length === 0) return undefined;

  const restore = pathsOf("code", "other");
  const edits: Edits = Object.fromEntries(inline);
  const noRenames: Renames = { names: new Map(), files: new Map(), modules: new Map(), moved: [] };
  const hasCode = pathsOf("code").length > 0;
  // If no code changed, a change of dependencies is the product's change. A new hook or fixture is not.
  if (!hasCode) restore.push(...pathsOf("lock"));
  for (const runner of runnerFiles(dialect, change, [...restore], noRenames)) {
    const fitted = await dialect.runnerOnBase?.(runner);
    if (fitted !== undefined) edits[runner.path] = fitted;
    else if (!hasCode && ((await dialect.mergeRunner?.(runner)) ?? runner.before) !== runner.before)
      restore.push(runner.path);
  }
  const files = [...tests.filter((path) => hasTests(sides, path)), ...inline.map(([path]) => path)];
  const hasOldSupport = tests.some((path) => !hasTests(sides, path) && change.basePaths.includes(path));
  return { restore, edits, files: files.length > 0 && !hasOldSupport ? files : undefined };
}
