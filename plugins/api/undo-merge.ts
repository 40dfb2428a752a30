import { lstat, readFile, readlink, rm } from "node:fs/promises";
import { join } from "node:path";
import { git, splitNul, tryGit } from "#kernel";

interface Undone {
  written: number;
  /** Tracked files that could not be put back. They are left absent, and not cut short. */
  missing: string[];
}

/**
 * A merge that breaks off (a full disk, a filter that fails, a locked branch) leaves files that look like the user's
 * uncommitted work. Call this before the merge; what it gives takes back those files, and no others.
 */
export async function watchWrites(cwd: string, base: string, commit: string): Promise<() => Promise<Undone>> {
  const paths = splitNul(await git(["diff-tree", "-r", "-z", "--name-only", base, commit], { cwd }));
  const fileAt = (path: string) =>
    lstat(join(cwd, path)).then(
      (stats) => (stats.isDirectory() ? undefined : stats),
      () => undefined,
    );
  const stampOf = (path: string) => fileAt(path).then((stats) => `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`);
  const before = await Promise.all(paths.map(stampOf));

  /** A person may have saved the file in the same instant. Git's own holds the start of the new content, or is gone. */
  const isGits = async (path: string) => {
    const stats = await fileAt(path);
    if (!stats) return true;
    const file = join(cwd, path);
    const held = await (stats.isSymbolicLink() ? readlink(file, "buffer") : readFile(file));
    const { stdout: whole } = await tryGit(["cat-file", "--filters", `${commit}:${path}`], { cwd });
    return whole.subarray(0, held.length).equals(held);
  };
  const remove = async (files: string[]) => {
    for (const path of files) if (await fileAt(path)) await rm(join(cwd, path));
  };

  return async () => {
    const written: string[] = [];
    for (const [index, path] of paths.entries())
      if ((await stampOf(path)) !== before[index] && (await isGits(path))) written.push(path);
    if (written.length === 0) return { written: 0, missing: [] };
    const input = written.map((path) => `${path}\0`).join("");
    await remove(written);
    await tryGit(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], { cwd, input });
    await tryGit(["checkout-index", "--quiet", "--force", "-z", "--stdin"], { cwd, input });
    const modified = new Set(splitNul(await git(["ls-files", "-z", "--modified"], { cwd })));
    const missing = written.filter((path) => modified.has(path));
    await remove(missing);
    return { written: written.length, missing };
  };
}
