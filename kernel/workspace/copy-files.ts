import { cp, lstat, mkdir, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { relativeTo } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { SHORTEST_SECRET } from "../secrets/known.js";

/** A UTF-8 byte order mark, as Latin-1 reads it. */
const BOM = /^ï»¿/;
const ASSIGNMENT = /^\s*(?:export\s+)?(\w+)\s*[=:]/;

/**
 * Copies the files of `project.copy` into a worktree, without any line that holds a declared secret. It never
 * overwrites a file. Returns the paths that it copied.
 */
export async function copyIgnoredFiles(
  { project, config, secrets }: Pick<Host, "project" | "config" | "secrets">,
  root: string,
): Promise<string[]> {
  const values = [...secrets].map((name) => project.env[name] ?? "").filter((value) => value.length >= SHORTEST_SECRET);
  const holdsSecret = (line: string) =>
    secrets.has(line.match(ASSIGNMENT)?.[1] ?? "") || values.some((value) => line.includes(value));

  const copied: string[] = [];
  for (const entry of config.project.copy) {
    const from = join(project.home, entry);
    const path = relative(project.root, from);
    const to = join(root, path);
    const source = await stat(from).catch(() => undefined);
    const existing = await lstat(to).catch(() => undefined);
    if (!source || existing || path.startsWith("..")) continue;
    await mkdir(dirname(to), { recursive: true });
    // The tree may have put a link to some other place where the folder was.
    if (!relativeTo(await realpath(root), join(await realpath(dirname(to)), "file"))) continue;

    if (source.isDirectory()) await cp(from, to, { recursive: true, dereference: true });
    else {
      // Latin-1 keeps every byte as it is, whatever the file's encoding.
      const lines = (await readFile(from, "latin1")).split(/(?<=\n)/);
      const kept = lines.filter((line) => !holdsSecret(line.replace(BOM, "")));
      await writeFile(to, kept.join(""), { encoding: "latin1", mode: source.mode });
    }
    copied.push(path);
  }
  return copied;
}
