import { isUtf8 } from "node:buffer";
import { lstat, mkdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import type { ProjectFiles, Workspace } from "forge-agent";
import { MAX_TEXT_BYTES } from "#kernel";

type Place = Pick<Workspace, "root" | "path">;

/**
 * The files with a matching name in the project's folder and the folders above it, nearest first. Paths are relative to
 * the repository.
 */
export function filesAbove({ top, path }: ProjectFiles, name: RegExp): string[] {
  const isAbove = (folder: string) => folder === "." || `${path}/`.startsWith(`${folder}/`);
  return top.paths
    .filter((file) => name.test(posix.basename(file)) && isAbove(posix.dirname(file)))
    .sort((a, b) => b.split("/").length - a.split("/").length);
}

/**
 * Reads a project's file from the worktree. Returns undefined if it is not UTF-8 text, is too large, or is reached
 * through a link.
 */
export async function readText({ root, path }: Place, file: string): Promise<string | undefined> {
  const place = join(await realpath(root), path, file);
  if ((await realpath(place).catch(() => "")) !== place) return undefined;
  const stats = await lstat(place);
  if (!stats.isFile() || stats.size > MAX_TEXT_BYTES) return undefined;
  const bytes = await readFile(place);
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

/**
 * Writes a project's file in the worktree. This runs outside the sandbox, so a link on the way is replaced, never
 * followed.
 */
export async function writeText({ root, path }: Place, file: string, text: string): Promise<void> {
  let folder = root;
  for (const name of posix.dirname(posix.join(path, file)).split("/")) {
    folder = join(folder, name);
    if ((await lstat(folder).catch(() => undefined))?.isDirectory()) continue;
    await rm(folder, { force: true });
    await mkdir(folder);
  }
  const place = join(root, path, file);
  const old = await lstat(place).catch(() => undefined);
  await rm(place, { force: true, recursive: true });
  await writeFile(place, text, { flag: "wx", mode: old?.isFile() ? old.mode : undefined });
}
