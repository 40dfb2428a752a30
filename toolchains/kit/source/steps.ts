import { posix } from "node:path";
import {
  type Change,
  MARKS_FOLDER,
  type Overlay,
  type Reading,
  type TestResult,
  type Toolchain,
  type Tree,
} from "forge-agent";
import { languageOf } from "../syntax.js";
import { classifyByUsage, type RoleOverrides } from "./classify-by-usage.js";
import type { Dialect } from "./dialect.js";
import type { OverlayDraft } from "./overlays.js";
import type { RunTask } from "./pool-tasks.js";
import { randomLetters } from "./random-letters.js";
import { matchRandomTestIds } from "./random-test-ids.js";
import { withRoles } from "./roles.js";
import type { ChangeData } from "./source-file.js";

/** The members of a `Toolchain` that `sourceSteps` makes. */
export type SourceSteps = Required<
  Pick<Toolchain, "successors" | "locateTests" | "originalTests" | "testsOnBase" | "tripwire" | "mutants" | "markers">
>;

const TASKS = new URL("./pool-tasks.js", import.meta.url).href;
const FILES_FOR_TRIPWIRE = 40;
const MAX_WIRES = 4;

const plain = ({ files, base, head }: Change): ChangeData => ({ files, basePaths: base.paths, headPaths: head.paths });

async function readTexts(tree: Tree, paths: string[]): Promise<[string, string][]> {
  const texts = await tree.readAll(paths);
  return paths.flatMap((path, index) => (texts[index] == null ? [] : [[path, texts[index]] as [string, string]]));
}

/** Selects the draft's files, and every test file that may use one of them. */
async function select(dialect: Dialect, tree: Tree, { files, ...overlay }: OverlayDraft): Promise<Overlay> {
  if (!files) return overlay;
  const sources = tree.paths.filter((path) => languageOf(path) && dialect.roleOf(path) === "test");
  const others = files.length > 0 ? await readTexts(tree, sources) : [];
  const selected = new Set(files);
  for (const path of selected) {
    if (dialect.roleOf(path) !== "test") continue;
    const { dir, name } = posix.parse(path);
    const mention = new RegExp(`(?<!\\w)${name.replace(/\W/g, "\\$&")}(?!\\w)`);
    for (const [other, text] of others)
      if ((dialect.sharesFolder && posix.parse(other).dir === dir) || mention.test(text)) selected.add(other);
  }
  return { ...overlay, only: { files: [...selected].filter((path) => tree.has(path) || overlay.edits[path]) } };
}

/** The files that may hold these tests, best first. */
async function readTestFiles(
  dialect: Dialect,
  { head, files }: Change,
  tests: TestResult[],
): Promise<[string, string][]> {
  const mayHold = (path: string) =>
    languageOf(path) && (dialect.roleOf(path) === "test" || (dialect.inlineTests && dialect.roleOf(path) === "code"));
  const named = tests.flatMap(({ file }) => (file && head.has(file) ? file : []));
  const changed = files.map(({ path }) => path).filter((path) => head.has(path) && mayHold(path));
  const known = [...new Set([...[...new Set(named)].slice(0, FILES_FOR_TRIPWIRE), ...changed])];
  if (named.length === tests.length) return readTexts(head, known);
  const words = tests.slice(0, FILES_FOR_TRIPWIRE).flatMap(({ id }) => id.match(/\w{4,}/g)?.slice(-2) ?? []);
  const rest = await readTexts(
    head,
    head.paths.filter((path) => mayHold(path) && !known.includes(path)),
  );
  const likely = rest.filter(([, text]) => words.some((word) => text.includes(word)));
  return [...(await readTexts(head, known)), ...likely.slice(0, FILES_FOR_TRIPWIRE)];
}

/**
 * Makes the members of a toolchain that read source. `module` is the URL of a module whose default export is a
 * `Dialect`.
 */
export function sourceSteps(module: string): SourceSteps {
  const load = async (): Promise<Dialect> => (await import(module)).default;
  const runTask: RunTask = (name, input, { pool, signal }, roles) =>
    pool.run({ module: TASKS, name: "runTask", input: { dialect: module, name, input, roles } }, { signal });
  // Each step gets its own copy of a change, and the copies share their functions.
  const overrides = new WeakMap<Change["head"]["read"], Promise<RoleOverrides>>();
  const rolesIn = (change: Change, reading: Reading) => {
    const roles =
      overrides.get(change.head.read) ?? load().then((dialect) => classifyByUsage(dialect, change, runTask, reading));
    overrides.set(change.head.read, roles);
    return roles;
  };
  const touchesTests = (dialect: Dialect, { files }: Change) =>
    files.some(({ path }) => ["test", "runner", dialect.inlineTests && "code"].includes(dialect.roleOf(path)));
  return {
    async successors(change, gone, added, reading) {
      // A test's id can change while its file doesn't, as when its parameters come from the product.
      const changed = new Set(change.files.map(({ path }) => path));
      const homes = new Set([...gone, ...added].flatMap(({ file }) => (file && !changed.has(file) ? file : [])));
      const unchanged = (await readTexts(change.head, [...homes])).map(([path, text]) => {
        return { path, before: text, after: text, changedLines: [], churn: 0 };
      });
      const input = { ...plain(change), files: [...change.files, ...unchanged], gone, added };
      const matches = await runTask("successors", input, reading, (await rolesIn(change, reading)).originalTests);
      const claimed = new Set(Object.values(matches));
      const lost = gone.filter(({ id }) => !matches[id]);
      const spare = added.filter(({ id }) => !claimed.has(id));
      return { ...matches, ...(await matchRandomTestIds(change, lost, spare)) };
    },
    async locateTests(change, side, tests, reading) {
      const roles = (await rolesIn(change, reading)).originalTests;
      return runTask("locateTests", { files: change.files, side, tests }, reading, roles);
    },
    async originalTests(change, keeps, reading) {
      const roles = (await rolesIn(change, reading)).originalTests;
      const dialect = withRoles(await load(), roles);
      if (!touchesTests(dialect, change)) return undefined;
      const kept = change.files.map(({ path }) => path).filter(keeps);
      return select(dialect, change.base, await runTask("originalTests", { ...plain(change), kept }, reading, roles));
    },
    async testsOnBase(change, reading) {
      const roles = (await rolesIn(change, reading)).testsOnBase;
      const dialect = withRoles(await load(), roles);
      const draft = touchesTests(dialect, change)
        ? await runTask("testsOnBase", plain(change), reading, roles)
        : undefined;
      return draft && select(dialect, change.head, draft);
    },
    async tripwire(change, candidates, reading) {
      const dialect = await load();
      const changedTests = change.files.filter(({ path }) => dialect.roleOf(path) === "test");
      const texts = await readTestFiles(dialect, change, candidates);
      const touchesRunner = change.files.some(({ path }) => dialect.roleOf(path) === "runner");
      const markers = Array.from({ length: MAX_WIRES }, (_, index) => ({
        wire: randomLetters(`${change.head.id} wire ${index}`),
        control: randomLetters(`${change.head.id} control ${index}`),
      }));
      return runTask("tripwire", { candidates, texts, changedTests, touchesRunner, markers }, reading);
    },
    async markers(change, paths, reading) {
      if (!(await load()).markers) return undefined;
      const roles = (await rolesIn(change, reading)).originalTests;
      return runTask("markChange", { ...plain(change), paths, folder: MARKS_FOLDER }, reading, roles);
    },
    async mutants({ files }, reading) {
      const dialect = await load();
      return runTask("mutants", { files: files.filter(({ path }) => dialect.roleOf(path) === "code") }, reading);
    },
  };
}
