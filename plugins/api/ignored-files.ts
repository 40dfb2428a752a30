import { mkdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Repository, Tree } from "forge-agent";
import { cacheFolderOf, makeScratch, splitNul } from "#kernel";
import { findExcludesFile } from "./git-settings.js";

/** Returns the `paths` that are ignored, by a tree's `.gitignore` files or by the user's own rules. */
export async function findIgnored(repository: Repository, tree: Tree, paths: readonly string[]): Promise<string[]> {
  const applies = (file: string) => paths.some((path) => path.startsWith(file.slice(0, -".gitignore".length)));
  const ruleFiles = tree.paths.filter((file) => basename(file) === ".gitignore" && applies(file));
  const folder = await makeScratch(cacheFolderOf(repository.gitDir));
  try {
    for (const [index, text] of (await tree.readAll(ruleFiles)).entries()) {
      const file = join(folder, ruleFiles[index] ?? "");
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, text ?? "");
    }
    const settings = ["--no-literal-pathspecs", "-c", `core.excludesFile=${await findExcludesFile(repository)}`];
    // The prefix keeps a name that starts with a colon from being read as a pattern.
    const input = paths.map((path) => `./${path}\0`).join("");
    const { code, stdout, stderr } = await repository.tryGit(
      [...settings, "check-ignore", "--no-index", "-z", "--stdin"],
      {
        cwd: folder,
        env: { GIT_DIR: repository.gitDir, GIT_WORK_TREE: folder },
        input,
      },
    );
    if (code !== 0 && code !== 1) throw new Error(`git check-ignore: ${stderr}`);
    return splitNul(stdout.toString()).map((path) => path.slice("./".length));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
