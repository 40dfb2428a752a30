import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "forge-agent";
import { tryGit } from "#kernel";

/** Resolves a path or git URL to a local folder. A URL or a bare repository is cloned into `cwd`, and kept. */
export async function findOrClone(repo: string, cwd: string): Promise<{ folder: string; cloned: boolean }> {
  const path = resolve(cwd, repo);
  const isBare = repo.endsWith(".git") && !existsSync(resolve(path, ".git"));
  if (existsSync(path) && !isBare) return { folder: path, cloned: false };
  const isUrl = /^[\w+]+:\/\/|^[\w.-]+@[\w.-]+:/.test(repo);
  if (!existsSync(path) && !isUrl) throw new UsageError(`${path} doesn't exist. Pass a folder or a git URL.`);
  const name = repo.replace(/(\/?\.git)?\/*$/, "").match(/[\w.-]*\w$/)?.[0] ?? "repository";
  let folder = resolve(cwd, name);
  for (let number = 2; existsSync(folder); number++) folder = resolve(cwd, `${name}-${number}`);
  const { code, stderr } = await tryGit(["clone", "--quiet", "--recurse-submodules", "--", repo, folder], { cwd });
  if (code !== 0) throw new UsageError(`Can't clone that repository: ${stderr}`);
  return { folder, cloned: true };
}
