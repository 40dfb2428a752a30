import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Repository } from "./repository.js";

const SHA256_LENGTH = 64;

/** Writes a worktree's throwaway `.git`, which borrows the user's objects and none of their refs but tags. */
export async function writeGitFolder(repository: Repository, folder: string, commit: string): Promise<void> {
  const { gitDir } = repository;
  const { name, email } = await repository.author();
  const config = [
    "[core]",
    ...(commit.length === SHA256_LENGTH
      ? ["repositoryformatversion = 1", "[extensions]", "objectformat = sha256"]
      : ["repositoryformatversion = 0"]),
    "[user]",
    `name = ${JSON.stringify(name)}`,
    `email = ${JSON.stringify(email)}`,
    "[commit]",
    "gpgsign = false",
  ];
  const readUserFile = (path: string) => readFile(resolve(gitDir, path), "utf8").catch(() => "");
  const files = {
    HEAD: `${commit}\n`,
    config: `${config.join("\n")}\n`,
    "objects/info/alternates": `${join(gitDir, "objects")}\n`,
    "info/exclude": `${await readUserFile(await repository.excludesFile())}\n${await readUserFile("info/exclude")}\n/.forge/\n`,
    // Builds take version numbers from tags.
    "packed-refs": await repository
      .git(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"])
      .then((tags) => tags && `${tags}\n`),
    shallow: await readUserFile("shallow"),
  };
  await mkdir(join(folder, "refs"), { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    if (text) await writeFile(join(folder, path), text);
  }
}
