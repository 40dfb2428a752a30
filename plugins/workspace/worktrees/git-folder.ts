import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Repository } from "forge-agent";
import { findExcludesFile } from "#shared";
import type { ObjectStore } from "./object-store.js";

const SHA256_LENGTH = 64;

/**
 * Writes a worktree's throwaway `.git`, with the commit's history and none of the user's refs but tags. Returns the
 * object folders that it borrows from.
 */
export async function writeGitFolder(
  repository: Repository,
  objects: ObjectStore,
  folder: string,
  { commit, tree }: { commit: string; tree: string },
): Promise<string[]> {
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
  // Builds take version numbers from tags.
  const tags = await repository.git(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]);
  const refs = tags.match(/^\w+/gm) ?? [];
  const isCommitted = tree === commit || tree === (await repository.read.resolveTree(commit));
  const uncommitted = isCommitted ? undefined : { tree };
  const borrowed = await objects.provide({ commit, refs, uncommitted }, join(folder, "objects"));
  const files = {
    HEAD: `${commit}\n`,
    config: `${config.join("\n")}\n`,
    "objects/info/alternates": borrowed.map((path) => `${path}\n`).join(""),
    "info/exclude": `${await readUserFile(await findExcludesFile(repository))}\n${await readUserFile("info/exclude")}\n/.forge/\n`,
    "packed-refs": tags && `${tags}\n`,
    shallow: await readUserFile("shallow"),
  };
  await mkdir(join(folder, "refs"), { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    if (text) await writeFile(join(folder, path), text);
  }
  return borrowed;
}
