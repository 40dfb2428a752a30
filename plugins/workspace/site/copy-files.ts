import { cp, lstat, mkdir, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import type { Forge } from "forge-agent";
import { relativeTo, SHORTEST_SECRET } from "#kernel";
import { checkoutRoot } from "#shared";

/** A UTF-8 byte order mark, as Latin-1 reads it. */
const BOM = /^ï»¿/;
const ASSIGNMENT = /^\s*(?:export\s+)?(\w+)\s*[=:]/;
/** In other files of a folder, such as source code, a key's name alone doesn't show that the line holds the key. */
const SETTINGS_FILE = /^\.env|\.(env|ya?ml|toml|ini|cfg|conf|properties|sh)$/;
/** A larger file in a folder is data, and is copied unread. */
const LARGEST_READ = 10_000_000;

/**
 * Copies the files of `project.copy` into a worktree, without any line that holds a declared secret. It never
 * overwrites a file. Returns the paths that it copied.
 */
export async function copyIgnoredFiles(
  forge: Pick<Forge, "config" | "env" | "home" | "secrets" | "stateFolder">,
  root: string,
): Promise<string[]> {
  const { config, env, home, secrets } = forge;
  const values = [...secrets].map((name) => env[name] ?? "").filter((value) => value.length >= SHORTEST_SECRET);
  const holdsValue = (line: string) => values.some((value) => line.includes(value));
  const holdsSecret = (line: string) => secrets.has(line.match(ASSIGNMENT)?.[1] ?? "") || holdsValue(line);

  /** Returns true for what `cp` should copy itself. */
  const copyFromFolder = async (from: string, to: string) => {
    const source = await stat(from);
    if (!source.isFile() || source.size > LARGEST_READ) return true;
    await copyLines(from, to, SETTINGS_FILE.test(basename(from)) ? holdsSecret : holdsValue);
    return false;
  };

  const copied: string[] = [];
  for (const entry of config.project.copy) {
    const from = join(home, entry);
    const path = relative(checkoutRoot(forge), from);
    const to = join(root, path);
    const source = await stat(from).catch(() => undefined);
    const existing = await lstat(to).catch(() => undefined);
    if (!source || existing || path.startsWith("..")) continue;
    await mkdir(dirname(to), { recursive: true });
    // The tree may have put a link to some other place where the folder was.
    if (!relativeTo(await realpath(root), join(await realpath(dirname(to)), "file"))) continue;

    if (source.isDirectory()) await cp(from, to, { recursive: true, dereference: true, filter: copyFromFolder });
    else await copyLines(from, to, holdsSecret);
    copied.push(path);
  }
  return copied;
}

async function copyLines(from: string, to: string, isLeftOut: (line: string) => boolean): Promise<void> {
  // Latin-1 keeps every byte as it is, whatever the file's encoding.
  const lines = (await readFile(from, "latin1")).split(/(?<=\n)/);
  const kept = lines.filter((line) => !isLeftOut(line.replace(BOM, "")));
  await writeFile(to, kept.join(""), { encoding: "latin1", mode: (await stat(from)).mode });
}
