import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Repository } from "./repository.js";

/** Writes a worktree's throwaway `.git`, which borrows the user's objects and none of their refs but tags. */
export async function writeGitFolder(repository: Repository, folder: string, commit: string): Promise<void> {
  const { gitDir } = repository;
  const { name, email } = await repository.author();
  const sha256 = commit.length === 64;
  const users = (path: string) => readFile(resolve(gitDir, path), "utf8").catch(() => "");
  const files = {
    HEAD: `${commit}\n`,
    config: `[core]\nrepositoryformatversion = ${Number(sha256)}\n${sha256 ? "[extensions]\nobjectformat = sha256\n" : ""}[user]\nname = ${JSON.stringify(name)}\nemail = ${JSON.stringify(email)}\n[commit]\ngpgsign = false\n`,
    "objects/info/alternates": `${join(gitDir, "objects")}\n`,
    "info/exclude": `${await users(await repository.excludesFile())}\n${await users("info/exclude")}\n/.forge/\n`,
    // Builds take version numbers from tags.
    "packed-refs": await repository
      .git(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"])
      .then((tags) => tags && `${tags}\n`),
    shallow: await users("shallow"),
  };
  await mkdir(join(folder, "refs"), { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    if (text) await writeFile(join(folder, path), text);
  }
}
