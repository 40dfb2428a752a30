import { existsSync } from "node:fs";
import { cp, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Repository, Unavailable } from "forge-agent";
import { git, STREAM_LARGE_FILES, splitNul } from "#kernel";
import { filterArguments } from "#shared";
import { writeGitFolder } from "./git-folder.js";
import type { ObjectStore } from "./object-store.js";

const PLAIN_CHECKOUT = ["sparseCheckout", "splitIndex", "untrackedCache", "ignoreStat"]
  .flatMap((setting) => ["-c", `core.${setting}=false`])
  .concat("-c", "core.trustctime=true", "-c", "core.safecrlf=false");

const MODIFIED = ["diff", "--name-only", "-z", "--no-ext-diff", "--ignore-submodules"];

type Submodule = { gitDir: string; path: string };

/**
 * The files of one worktree. It has a throwaway `.git` with a copy of the history, so a worker may commit, branch
 * or stash without reaching their refs. Forge never runs git on that `.git`: it checks out and snapshots through the user's
 * repository, with an index that lies outside the files.
 */
export class Checkout {
  readonly root: string;
  readonly cache: string;
  private readonly index: string;
  private submodules: Submodule[] = [];

  constructor(
    private readonly repository: Repository,
    readonly folder: string,
  ) {
    this.root = join(folder, "tree");
    this.cache = join(folder, "cache");
    this.index = join(folder, "index");
  }

  /**
   * Leaves exactly the files of `tree`, and the ignored folders that match `keep`. HEAD says `commit`. Returns the object
   * folders that its `.git` borrows from.
   */
  async reset(commit: string, tree: string, keep: readonly string[], objects: ObjectStore): Promise<string[]> {
    const refill = async () => {
      await Promise.all([rm(join(this.root, ".git"), { recursive: true, force: true }), this.unlock()]);
      await Promise.all([this.root, this.cache].map((path) => mkdir(path, { recursive: true })));
      this.submodules = [];
      await this.fill(tree, keep);
    };
    // The last user may have broken the folder in any way. If so, start from an empty one.
    await refill().catch(() => this.remove().then(refill));
    const borrowed = await writeGitFolder(this.repository, objects, join(this.root, ".git"), { commit, tree });
    await cp(this.index, join(this.root, ".git/index"), { preserveTimestamps: true });
    return borrowed;
  }

  modified(): Promise<string[]> {
    return this.git(MODIFIED).then(splitNul);
  }

  /** Removes the lock that a git which was killed has left. */
  unlock(): Promise<void> {
    return rm(`${this.index}.lock`, { force: true });
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  async modifiedInSubmodules(): Promise<string[]> {
    const within = async (submodule: Submodule) =>
      splitNul(await this.git(MODIFIED, submodule)).map((path) => join(submodule.path, path));
    return (await Promise.all(this.submodules.map(within))).flat();
  }

  private async fill(treeish: string, keep: readonly string[], within?: Submodule): Promise<void> {
    await this.git(["read-tree", "-u", "--reset", treeish], within);
    await this.git(["clean", "-ffdxq", ...keep.flatMap((pattern) => ["-e", pattern])], within);
    if (!existsSync(join(this.root, within?.path ?? "", ".gitmodules"))) return;
    for (const entry of splitNul(await this.git(["ls-files", "-sz"], within))) {
      const [, pinned, name] = entry.match(/^160000 (\w+) \d\t(.*)$/s) ?? [];
      if (!pinned || !name) continue;
      const path = join(within?.path ?? "", name);
      const gitDir = await this.repository.gitOrUndefined([
        "rev-parse",
        "--resolve-git-dir",
        join(this.repository.root, path, ".git"),
      ]);
      // One that the user hasn't checked out stays empty, as it is for them.
      if (!gitDir) continue;
      this.submodules.push({ gitDir, path });
      await this.fill(pinned, keep, { gitDir, path }).catch(() => {
        throw new Unavailable(
          `The submodule ${path} lacks commit ${pinned}. Run \`git submodule update --recursive\`.`,
        );
      });
    }
  }

  async git(
    args: string[],
    { gitDir = this.repository.gitDir, path = "", input = "", index = this.index } = {},
  ): Promise<string> {
    const cwd = join(this.root, path);
    const env = {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: cwd,
      GIT_INDEX_FILE: path ? `${index}-${encodeURIComponent(path)}` : index,
    };
    const filters = await filterArguments(this.repository, args[0] === "read-tree" ? "out" : "in", path);
    return git([...PLAIN_CHECKOUT, ...STREAM_LARGE_FILES, ...filters, ...args], { cwd, env, input });
  }
}
