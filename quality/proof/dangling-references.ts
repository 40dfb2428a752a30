import { posix } from "node:path";
import { type Change, type Finding, finding, type Plugin, type Repository } from "forge-agent";
import { splitNul } from "#kernel";
import { findIgnored } from "#shared";
import type { Reference, ReferenceRules } from "#syntax";
import { allLanguages, dependencyFolders, isInTestData, languageOf, lineOf } from "#syntax";
import { ModuleIndex, parseSource } from "./shared/module-index.js";

const VENDORED = /(^|\/)(_?vendor|third_?party)\/|\.min\.js$/;

const isVendored = (path: string) =>
  VENDORED.test(path) || dependencyFolders().some((name) => `/${path}`.includes(`/${name}/`));
const FIX = "Update this file, or put back what it uses.";

/** The paths of the head's files that hold any of these texts. */
type Search = (texts: string[]) => Promise<string[]>;

interface Sides {
  base: ModuleIndex;
  head: ModuleIndex;
}

export interface Dangling {
  file: string;
  line: number;
  module: string;
  /** Absent if the whole module is gone. */
  name?: string;
  /** The base's file that the reference led to. */
  target: string;
}

const stemOf = (path: string) => posix.basename(path).replace(/(?<=.)\..*/, "");

/** Words of which a file must hold one, if it refers to something that the change removed. */
async function findClues(language: string, { files, head }: Change, sides: Sides): Promise<string[]> {
  const clues = new Set<string>();
  for (const { path, churn, changedLines } of files) {
    if (languageOf(path) !== language) {
      if (!head.has(path) && !languageOf(path)) clues.add(stemOf(path));
      continue;
    }
    if (head.has(path) && churn <= changedLines.length) continue;
    const [before, after] = await Promise.all([sides.base.readExports(path), sides.head.readExports(path)]);
    const lost = before.names.filter((name) => !after.names.includes(name));
    const lostReexport = before.reexports?.some((module) => !after.reexports?.includes(module));
    for (const name of lost) clues.add(name);
    // A module goes by its file's name or by its folder's, and a default export by neither.
    if (!head.has(path) || lostReexport || lost.includes("default"))
      clues.add(stemOf(path)).add(posix.basename(posix.dirname(path)));
  }
  return [...clues].filter((clue) => /\w/.test(clue) && !clue.includes("\n"));
}

async function judgeReference(file: string, { module, name, node, importedBy }: Reference, { base, head }: Sides) {
  if ((await head.lookUp(file, module, name)).state !== "missing") return undefined;
  const before = await base.lookUp(file, module, name);
  if (before.state !== "found") return undefined;
  const found = await head.lookUp(file, module);
  const isModuleGone = found.state === "missing";
  if (importedBy) {
    // After `from .config import config` in a package, that name is a value and no longer the module.
    const imported = await head.lookUp(file, importedBy.module, importedBy.name);
    if (found.state !== "found" || imported.state !== "found" || imported.file !== found.file) return undefined;
  }
  return { file, line: lineOf(node), module, name: isModuleGone ? undefined : name, target: before.file };
}

/** Whether some code sets the name from outside its module, as in `settings.DEBUG = True`. */
async function isAssignedElsewhere({ name, target }: Dangling, search: Search): Promise<boolean> {
  if (!name) return false;
  const holders = [stemOf(target), posix.basename(posix.dirname(target))];
  return (await search(holders.flatMap((holder) => [`${holder}.${name} = `, `setattr(${holder},`]))).length > 0;
}

/** The references in the head that resolved at the base, and certainly don't now. Each is listed once for a file. */
export async function findDangling(change: Change, search: Search): Promise<Dangling[]> {
  const found = new Map<string, Dangling>();
  for (const { name: language, references } of allLanguages()) {
    if (!references || !change.head.paths.some((path) => languageOf(path) === language)) continue;
    const rules: ReferenceRules = (await import(references)).default;
    const sides = {
      base: new ModuleIndex(language, rules, change.base, change),
      head: new ModuleIndex(language, rules, change.head, change),
    };
    const clues = await findClues(language, change, sides);
    const holders = clues.length > 0 ? await search(clues) : [];
    const files = holders.filter((path) => languageOf(path) === language && !isVendored(path) && !isInTestData(path));
    for (const [index, text] of (await change.head.readAll(files)).entries()) {
      const file = files[index] ?? "";
      const root = parseSource(file, text);
      for (const reference of root ? rules.referencesIn(root, file) : []) {
        const dangling = await judgeReference(file, reference, sides);
        const key = dangling && [file, dangling.module, dangling.name].join("\0");
        if (key && !found.has(key) && !(await isAssignedElsewhere(dangling, search))) found.set(key, dangling);
      }
    }
  }
  return [...found.values()];
}

function searchIn(repository: Repository, tree: string): Search {
  return async (texts) => {
    const args = ["grep", "-lzIF", "--no-color", "--full-name", "-f", "-", tree];
    const { code, stdout, stderr } = await repository.tryGit(args, { input: texts.join("\n") });
    if (code !== 0 && code !== 1) throw new Error(`git grep: ${stderr}`);
    return splitNul(stdout.toString()).map((path) => path.slice(tree.length + 1));
  };
}

/** The symbolic links and submodules of a tree. Forge doesn't read the files behind them. */
async function listLinks(repository: Repository, tree: string): Promise<string[]> {
  const entries = splitNul(await repository.git(["ls-tree", "-rz", "--full-tree", tree]));
  return entries.filter((entry) => /^1[26]0000 /.test(entry)).map((entry) => entry.slice(entry.indexOf("\t") + 1));
}

function describe({ file, line, module, name, target }: Dangling): Finding {
  const what = name ? `${name}${module && ` from ${module}`}` : module;
  const message = `${file} still uses ${what}, which this change removed or renamed. It was in ${target}.`;
  return finding("dangling_reference", "fail", message, { check: "proof-references", file, line, fix: FIX });
}

export default {
  name: "proof-references",
  apiVersion: 1,
  description: "Finds a deleted or renamed module or export that another file still imports.",
  required: true,
  apply(forge) {
    forge.hooks.conclude.tapPromise("proof-references", async ({ change, whole, tests = [], findings }) => {
      const failures = findings().filter(({ severity }) => severity === "fail");
      // A later subtask may update the importers. If the build fails, the compiler has had its say.
      if (!whole || change.oversized || failures.some(({ code }) => code === "build_fails")) return undefined;
      const { repository } = forge;
      const all = await findDangling(change, searchIn(repository, change.head.id));
      if (all.length === 0) return undefined;

      // A file that is now ignored, or is declared as generated, is made by a build.
      const deleted = all.map(({ target }) => target).filter((path) => !change.head.has(path));
      const ignored = await findIgnored(repository, change.head, deleted);
      const isBuilt = ({ target }: Dangling) => ignored.includes(target) || forge.isGenerated(target);
      const links = await listLinks(repository, change.head.id);
      const isBehindLink = ({ target }: Dangling) => links.some((link) => target.startsWith(`${link}/`));
      // A test that ran has shown whether its imports work, and a type checker may have named the line.
      const isJudged = ({ file, line }: Dangling) =>
        tests.some((test) => test.file === file && test.status !== "skipped") ||
        failures.some((failure) => failure.file === file && failure.line === line);
      return { findings: all.filter((one) => !isBuilt(one) && !isBehindLink(one) && !isJudged(one)).map(describe) };
    });
  },
} satisfies Plugin;
