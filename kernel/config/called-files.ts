import { posix } from "node:path";

/** Files by absolute path: on the disk, or in a git tree. */
export interface FileSource {
  read(path: string): string | null;
  /** The names of the files directly in a folder. */
  list(folder: string): readonly string[];
}

/** A command, or the text of a script and its path. */
export type Caller = { text: string; path?: string };

const SCRIPT = /\.(sh|bash|zsh|fish|ps1|[cm]?[jt]s|py|rb|pl|php|lua|go|mk)$/;
/** After these words, a name is a program or a module, whatever its extension. */
const RUNS_NEXT = /^(sh|bash|zsh|source|source_env|dotenv|\.|node|python3?|ruby|perl|exec)$/;
const IMPORTS_NEXT = /^(import|from|-m)$/;
/** The files that a task runner reads with no word of them in the command. */
const TASK_FILES: [runner: RegExp, files: RegExp][] = [
  [/^make$/, /^(GNUm|[Mm])akefile$/],
  [/^just$/, /^\.?[Jj]ustfile$/],
  [/^rake$/, /^Rakefile$/],
  [/^task$/, /^Taskfile\.ya?ml$/],
  [/^(docker-)?compose$/, /^(docker-)?compose(\..+)?\.ya?ml$/],
];
const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun)$/;
const LONGEST_FOLLOWED = 200_000;

/**
 * The scripts that some commands run when started in one of `folders`, and those that these call in turn, each with its
 * text. One script of a package.json has the key `PATH#NAME`. It goes by the names in the text, so it misses computed paths.
 */
export function findCalledFiles(
  callers: readonly Caller[],
  folders: readonly string[],
  source: FileSource,
): Map<string, string> {
  const found = new Map<string, string>();
  const queue = [...callers];
  const add = (key: string, text: string | null, path = key) => {
    if (text === null || found.has(key)) return;
    found.set(key, text);
    if (text.length <= LONGEST_FOLLOWED) queue.push({ text, path });
  };
  for (const { text, path } of queue) {
    const words = splitWords(text);
    const starts = [...(path ? [posix.dirname(path)] : []), ...folders];
    const entered = words.filter((_, at) => words[at - 1] === "cd");
    for (const folder of new Set(starts.flatMap((start) => [start, ...entered.map((to) => posix.join(start, to))]))) {
      const named = words.flatMap((word, at) => findNamed(word, words[at - 1] ?? "", folder, source));
      for (const file of new Set([...named, ...findTaskFiles(words, folder, source)]))
        if (!found.has(file)) add(file, source.read(file));
      const manifest = posix.join(folder, "package.json");
      for (const [name, script] of findPackageScripts(words, manifest, source))
        add(`${manifest}#${name}`, script, manifest);
    }
  }
  return found;
}

function splitWords(text: string): string[] {
  // What follows a variable, as in `$ROOT/check.sh`, is taken as a relative path. Output files don't count.
  const code = text.replace(/^\s*(#|\/\/).*/gm, "").replace(/\$\w+|\$\{[^}]*\}|\s\d?>>?\s*[\w./-]+/g, " ");
  const withSpaces = [...code.matchAll(/["']([^"'\n]* [^"'\n]*\.\w+)["']/g)].map(([, path = ""]) => path.trim());
  return [...(code.match(/[^\s"'`$(){}<>|;&=,[\]\\]+/g) ?? []), ...withSpaces];
}

function findNamed(word: string, previous: string, folder: string, source: FileSource): string[] {
  const isModule = IMPORTS_NEXT.test(previous) && !word.includes("/");
  const relative = isModule ? word.replaceAll(".", "/") : word;
  const paths = new Set([
    posix.join(folder, relative),
    ...(word.startsWith(`${folder}/`) ? [posix.normalize(word)] : []),
  ]);
  const filesIn = (parent: string) => source.list(parent).map((name) => posix.join(parent, name));
  const isProgram = (file: string) => /\.sh$/.test(file) || Boolean(source.read(file)?.startsWith("#!"));
  const withoutExtension = (file: string) => file.replace(/\.\w+$/, "");
  return [...paths].flatMap((path) => {
    const [parent, name] = [posix.dirname(path), posix.basename(path)];
    if (source.list(parent).includes(name))
      return SCRIPT.test(path) ||
        RUNS_NEXT.test(previous) ||
        (word.includes("/") && !name.includes(".")) ||
        isProgram(path)
        ? [path]
        : [];
    if (word.includes("/") && name.includes("*")) return filesIn(parent).filter(isProgram);
    if (previous === "run-parts") return filesIn(path);
    if (!isModule && !/^\.\.?\//.test(word)) return [];
    // An import may leave out the extension, or name a folder.
    const meant = [path, withoutExtension(path), posix.join(path, "index"), posix.join(path, "__init__")];
    return [...filesIn(parent), ...filesIn(path)].filter(
      (file) => SCRIPT.test(file) && meant.includes(withoutExtension(file)),
    );
  });
}

const findTaskFiles = (words: readonly string[], folder: string, source: FileSource): string[] =>
  TASK_FILES.filter(([runner]) => words.some((word) => runner.test(word))).flatMap(([, files]) =>
    source.list(folder).flatMap((name) => (files.test(name) ? posix.join(folder, name) : [])),
  );

function findPackageScripts(words: readonly string[], manifest: string, source: FileSource): [string, string][] {
  if (!words.some((word) => SCRIPT_RUNNER.test(word))) return [];
  try {
    const scripts = Object.entries<string>(JSON.parse(source.read(manifest) ?? "{}").scripts ?? {});
    return scripts.filter(([name]) => words.includes(name) || words.includes(name.replace(/^(pre|post)/, "")));
  } catch {
    return [];
  }
}
