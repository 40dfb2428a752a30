import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { tryGit, UsageError } from "forge-agent";

/** The folder of a repository that a user named. A URL is cloned beside `cwd`'s other files, and kept. */
export async function folderOf(repo: string, cwd: string): Promise<{ folder: string; cloned: boolean }> {
  const path = resolve(cwd, repo);
  if (existsSync(path) && !(repo.endsWith(".git") && !existsSync(resolve(path, ".git"))))
    return { folder: path, cloned: false };
  if (!existsSync(path) && !/^[\w+]+:\/\/|^[\w.-]+@[\w.-]+:/.test(repo))
    throw new UsageError(`${path} doesn't exist. Name a folder or a git URL.`);
  const name = repo.replace(/(\/?\.git)?\/*$/, "").match(/[\w.-]*\w$/)?.[0] ?? "repository";
  let folder = resolve(cwd, name);
  for (let number = 2; existsSync(folder); number++) folder = resolve(cwd, `${name}-${number}`);
  const { code, stderr } = await tryGit(["clone", "--quiet", "--recurse-submodules", "--", repo, folder], { cwd });
  if (code !== 0) throw new UsageError(`Can't clone that repository: ${stderr}`);
  return { folder, cloned: true };
}
