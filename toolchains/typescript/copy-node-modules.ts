import { lstat, mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { runProcess, Unavailable } from "forge-agent";
import { readJsonFile } from "#kit";

const remove = (path: string) => rm(path, { recursive: true, force: true });
const listEntries = (folder: string) => readdir(folder).catch((): string[] => []);

/** Copies and never links, since tests and workers may write to what they are given. Blocks are shared where the disk can. */
export async function copyEntries(from: string, to: string, names: string[]): Promise<void> {
  await mkdir(to, { recursive: true });
  if (names.length === 0) return;
  const cloning = process.platform === "darwin" ? "-c" : "--reflink=auto";
  const ran = await runProcess(["cp", "-RPp", cloning, "--", ...names, to], { cwd: from });
  if (ran.exitCode !== 0) throw new Unavailable(`Can't copy dependencies to ${to}: ${ran.stderr}`);
}

/**
 * Makes the node_modules of each of `folders` what `store` holds. They stay in a worktree between runs, so only the
 * packages that were touched since `stamp` was written are copied again. With no store they end up empty.
 */
export async function mirrorModules(
  store: string | undefined,
  dir: string,
  folders: string[],
  stamp: string,
): Promise<void> {
  const last = (await readJsonFile<{ store?: string; folders?: string[] }>(stamp)) ?? {};
  for (const folder of new Set([...folders, ...(last.folders ?? [])])) {
    const to = join(dir, folder, "node_modules");
    const from = store && folders.includes(folder) ? join(store, folder, "node_modules") : undefined;
    const wanted = from ? await listEntries(from) : [];
    const isKept = last.store === store && (await lstat(to).catch(() => undefined))?.isDirectory();
    if (!isKept || wanted.length === 0) await remove(to);
    if (!from || wanted.length === 0) continue;
    const present = new Set(await listEntries(to));
    const touched = isKept ? await touchedSince(stamp, to) : new Set();
    const stale = [...present].filter((name) => touched.has(name) || !wanted.includes(name));
    await Promise.all(stale.map((name) => remove(join(to, name))));
    await copyEntries(
      from,
      to,
      wanted.filter((name) => touched.has(name) || !present.has(name)),
    );
  }
  await writeFile(stamp, JSON.stringify({ store, folders }));
}

/** By the time of the last change to the inode, which no program can set back. */
async function touchedSince(stamp: string, folder: string): Promise<Set<string>> {
  const ran = await runProcess(["find", folder, "-mindepth", "1", "-cnewer", stamp, "-print0"], { outputLimit: 1e9 });
  if (ran.exitCode !== 0) return new Set(await listEntries(folder));
  return new Set(ran.stdout.split("\0").flatMap((path) => (path && relative(folder, path).split("/")[0]) || []));
}
