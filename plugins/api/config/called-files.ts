import { readdirSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { posix } from "node:path";

/** Files by absolute path: on the disk, or in a git tree. */
export interface FileSource {
  read(path: string): Promise<string | null>;
  /** The names of the files directly in a folder. */
  list(folder: string): readonly string[];
}

/** A command, or the text of a script and its path. */
export type Caller = { text: string; path?: string };

/** A file of code that a command names or a module imports. `isRun`: its place in a command makes it the program. */
export type NamedCode = { path: string; isRun: boolean; isImported: boolean };

const CODE = /\.([cm]?[jt]s|py|rb|pl|php|lua|go)$/;
const SHELL = /\.(sh|bash|zsh|fish|ps1|mk)$/;
/** After these words, a name is a program or a module, whatever its extension. */
const RUNS_NEXT = /^(sh|bash|zsh|source|source_env|dotenv|\.|exec|run|node|tsx|ts-node|bun|python3?|ruby|perl|php)$/;
const IMPORTS_NEXT = /^(import|from|-m)$/;
/** The files that a task runner reads though the command doesn't name them. */
const TASK_FILES: [runner: RegExp, files: RegExp][] = [
  [/^make$/, /^(GNUm|[Mm])akefile$/],
  [/^just$/, /^\.?[Jj]ustfile$/],
  [/^rake$/, /^Rakefile$/],
  [/^task$/, /^Taskfile\.ya?ml$/],
  [/^(docker-)?compose$/, /^(docker-)?compose(\..+)?\.ya?ml$/],
];
const LINE_COMMENT = /^\s*(#|\/\/).*/gm;
/** Its marks would read as a glob. In a shell script, they are one. */
const BLOCK_COMMENT = /(?<!\S)\/\*\*?\s[\s\S]*?\*\//g;
const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun)$/;
const LONGEST_FOLLOWED = 200_000;
const LARGEST_READ = 100_000_000;

/**
 * Finds the scripts that commands call when started in one of `folders`, and the scripts that those call. Returns each
 * one's text by path. A script of a package.json has the key `PATH#NAME`. It follows the names in the text, so it
 * misses computed paths. Code for which `ignores` returns true is neither listed nor followed.
 */
export async function findCalledFiles(
  callers: readonly Caller[],
  folders: readonly string[],
  source: FileSource,
  ignores: (code: NamedCode) => boolean = () => false,
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const queue = [...callers];
  const queued = new Set<string>();
  const follow = (path: string, text: string) => {
    if (text.length <= LONGEST_FOLLOWED && !queued.has(path + text)) queue.push({ path, text });
    queued.add(path + text);
  };
  for (const caller of queue) {
    const words = splitWords(CODE.test(caller.path ?? "") ? caller.text.replace(BLOCK_COMMENT, "") : caller.text);
    for (const folder of listWorkingFolders(caller, words, folders)) {
      for (const { path, isRun } of words.flatMap((_, at) => findNamed(words, at, folder, source))) {
        const text = await source.read(path);
        if (text === null) continue;
        const isCode = CODE.test(path);
        const isImported = isCode && CODE.test(caller.path ?? "");
        if (isCode && ignores({ path, isRun, isImported })) continue;
        const runs = isRun || isImported || SHELL.test(path) || text.startsWith("#!");
        // Code that is only an argument, as to a linter, may still be loaded. What it imports is taken to be safe.
        if (runs || isCode) found.set(path, text);
        if (runs) follow(path, text);
      }
      for (const path of findTaskFiles(words, folder, source)) {
        const text = (await source.read(path)) ?? "";
        found.set(path, text);
        follow(path, findRecipes(text, words));
      }
      const manifest = posix.join(folder, "package.json");
      for (const [name, script] of await findPackageScripts(words, manifest, source)) {
        found.set(`${manifest}#${name}`, script);
        follow(manifest, script);
      }
    }
  }
  return found;
}

/** The folders that a relative path may start from: the script's own, the given ones, and any that `cd` enters. */
function listWorkingFolders({ path }: Caller, words: readonly string[], folders: readonly string[]): Set<string> {
  const starts = path ? [posix.dirname(path), ...folders] : folders;
  const entered = words.filter((_, at) => words[at - 1] === "cd");
  return new Set(starts.flatMap((start) => [start, ...entered.map((to) => posix.join(start, to))]));
}

function splitWords(text: string): string[] {
  // What follows a variable, as in `$ROOT/check.sh`, is taken as a relative path. Output files don't count.
  const code = text.replace(LINE_COMMENT, "").replace(/\$\w+|\$\{[^}]*\}|\s\d?>>?\s*[\w./-]+/g, " ");
  const withSpaces = [...code.matchAll(/["']([^"'\n]* [^"'\n]*\.\w+)["']/g)].map(([, path = ""]) => path.trim());
  const words = code.match(/[^\s"'`$(){}<>|;&=,[\]\\]+/g) ?? [];
  return [...words.map((word) => word.replace(/^[@!]/, "")), ...withSpaces].filter((word) => !/^--?\w{2}/.test(word));
}

/** The files that one word can stand for. `isRun`: its place in the command says that it is a program. */
function findNamed(words: readonly string[], at: number, folder: string, source: FileSource) {
  const previous = words[at - 1] ?? "";
  const word = words[at] ?? "";
  const isModule = IMPORTS_NEXT.test(previous) && !word.includes("/");
  const relative = isModule ? word.replaceAll(".", "/") : word;
  const path = word.startsWith(`${folder}/`) ? posix.normalize(word) : posix.join(folder, relative);
  const parent = posix.dirname(path);
  const name = posix.basename(path);
  const filesIn = (holder: string) => source.list(holder).map((file) => posix.join(holder, file));
  const named = (paths: string[], isRun: boolean) => paths.map((file) => ({ path: file, isRun }));

  if (path.includes("/node_modules/") && !folder.includes("/node_modules/")) return [];
  if (source.list(parent).includes(name))
    return named([path], RUNS_NEXT.test(previous) || (word.includes("/") && !name.includes(".")));
  if (word.includes("/") && name.includes("*"))
    return named(
      filesIn(parent).filter((file) => !CODE.test(file)),
      false,
    );
  if (previous === "run-parts") return named(filesIn(path), true);
  if (!isModule && !/^\.\.?\/./.test(word)) return [];
  // An import may leave out the extension, or name a folder.
  const withoutExtension = (file: string) => file.replace(/\.\w+$/, "");
  const meant = [
    path,
    withoutExtension(path),
    ...["index", "__init__", "__main__"].map((file) => posix.join(path, file)),
  ];
  const modules = [...filesIn(parent), ...filesIn(path)].filter((file) => CODE.test(file));
  return named(
    modules.filter((file) => meant.includes(withoutExtension(file))),
    isModule || RUNS_NEXT.test(previous),
  );
}

const findTaskFiles = (words: readonly string[], folder: string, source: FileSource): string[] =>
  TASK_FILES.filter(([runner]) => words.some((word) => runner.test(word))).flatMap(([, files]) =>
    source.list(folder).flatMap((name) => (files.test(name) ? posix.join(folder, name) : [])),
  );

/** The indented lines of the targets that `words` name, or else of the first, and of the targets that those need. */
function findRecipes(text: string, words: readonly string[]): string {
  const rules = [...text.matchAll(/^(\w[\w-]*)[^:=\n]*:(?!=)(.*)((?:\n[ \t].*)*)/gm)];
  const named = rules.filter(([, target = ""]) => words.includes(target));
  const chosen = new Set(named.length > 0 ? named : rules.slice(0, 1));
  for (const [, , needs = ""] of chosen)
    for (const rule of rules) if (needs.split(/\s+/).includes(rule[1] ?? "")) chosen.add(rule);
  return [...chosen].map(([, , , recipe]) => recipe).join("\n");
}

async function findPackageScripts(words: readonly string[], manifest: string, source: FileSource) {
  if (!words.some((word) => SCRIPT_RUNNER.test(word))) return [];
  try {
    const scripts = Object.entries(JSON.parse((await source.read(manifest)) ?? "{}").scripts ?? {});
    return scripts
      .filter(([name]) => words.includes(name) || words.includes(name.replace(/^(pre|post)/, "")))
      .map(([name, script]) => [name, String(script)] as const);
  } catch {
    return [];
  }
}

/** The files on the disk. Whatever can't be read counts as absent. */
export function diskSource(): FileSource {
  const listings = new Map<string, string[]>();
  const listFiles = (folder: string) => {
    try {
      return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [] : entry.name));
    } catch {
      return [];
    }
  };
  return {
    async read(path) {
      const stats = await stat(path).catch(() => undefined);
      return stats?.isFile() && stats.size < LARGEST_READ ? readFile(path, "utf8").catch(() => null) : null;
    },
    list(folder) {
      if (!listings.has(folder)) listings.set(folder, listFiles(folder).sort());
      return listings.get(folder) ?? [];
    },
  };
}
