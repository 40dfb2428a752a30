import { existsSync } from "node:fs";
import { cp, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { Unavailable } from "../errors.js";
import { fields, git } from "./git.js";
import { writeGitFolder } from "./git-folder.js";
import type { Repository } from "./repository.js";

const PLAIN_CHECKOUT = ["sparseCheckout", "fsmonitor", "splitIndex", "untrackedCache", "ignoreStat"]
  .flatMap((setting) => ["-c", `core.${setting}=false`])
  .concat("-c", "submodule.recurse=false", "-c", "core.trustctime=true", "-c", "core.safecrlf=false");

type Submodule = { gitDir: string; path: string };

/**
 * The files of one worktree. It has a throwaway `.git` that borrows the user's objects, so a worker may commit, branch
 * or stash without reaching their refs. Forge never reads that `.git`: it checks out and snapshots through the user's
 * repository, with an index that lies outside the files.
 */
export class Checkout {
  readonly root: string;
  readonly cache: string;
  private readonly index: string;

  constructor(
    private readonly repository: Repository,
    readonly folder: string,
  ) {
    this.root = join(folder, "tree");
    this.cache = join(folder, "cache");
    this.index = join(folder, "index");
  }

  /** Leaves exactly the files of `tree`, and the ignored folders that match `keep`. HEAD says `commit`. */
  async reset(commit: string, tree: string, keep: readonly string[]): Promise<void> {
    const refill = async () => {
      await Promise.all([rm(join(this.root, ".git"), { recursive: true, force: true }), this.unlock()]);
      await Promise.all([this.root, this.cache].map((path) => mkdir(path, { recursive: true })));
      await this.fill(tree, keep);
    };
    // Whatever the last user did to the folder, a new one works.
    await refill().catch(() => this.remove().then(refill));
    await writeGitFolder(this.repository, join(this.root, ".git"), commit);
    await cp(this.index, join(this.root, ".git/index"), { preserveTimestamps: true });
  }

  /** The tree of the files, less ignored and `disowned` ones. `.forge/` and `without` stay as `start` has them. */
  async snapshot(start: string, without: readonly string[] = [], disowned: readonly string[] = []): Promise<string> {
    // Git would record a repository that a worker made as a bare pointer, and none of its files.
    const nested = (await this.untracked()).filter((path) => path.endsWith("/") && !disowned.includes(path));
    for (const path of nested) await rm(join(this.root, path, ".git"), { recursive: true });
    if (nested.length > 0) return this.snapshot(start, without, disowned);
    await this.git(["add", "--all"]);
    const input = disowned.map((path) => `${path.replace(/\/$/, "")}\0`).join("");
    if (input) await this.git(["update-index", "--force-remove", "-z", "--stdin"], { input });
    await this.git(["reset", "-q", start, "--", ".forge", ...without]);
    return this.git(["write-tree"]);
  }

  /** A repository inside the worktree is listed as its folder, with a closing slash. */
  untracked(): Promise<string[]> {
    return this.git(["ls-files", "-oz", "--exclude-standard"]).then(fields);
  }

  modified(): Promise<string[]> {
    return this.git(["diff", "--name-only", "-z", "--no-ext-diff", "--ignore-submodules"]).then(fields);
  }

  /** Removes the lock that a git which was killed has left. */
  unlock(): Promise<void> {
    return rm(`${this.index}.lock`, { force: true });
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  private async fill(treeish: string, keep: readonly string[], within?: Submodule): Promise<void> {
    await this.git(["read-tree", "-u", "--reset", treeish], within);
    await this.git(["clean", "-ffdxq", ...keep.flatMap((pattern) => ["-e", pattern])], within);
    if (!existsSync(join(this.root, within?.path ?? "", ".gitmodules"))) return;
    for (const entry of fields(await this.git(["ls-files", "-sz"], within))) {
      const [, pinned, name] = entry.match(/^160000 (\w+) \d\t(.*)$/s) ?? [];
      if (!pinned || !name) continue;
      const path = join(within?.path ?? "", name);
      const gitDir = await this.repository.ask([
        "rev-parse",
        "--resolve-git-dir",
        join(this.repository.root, path, ".git"),
      ]);
      // One that the user hasn't checked out stays empty, as it is for them.
      if (!gitDir) continue;
      await this.fill(pinned, keep, { gitDir, path }).catch(() => {
        throw new Unavailable(
          `The submodule ${path} lacks commit ${pinned}. Run \`git submodule update --recursive\`.`,
        );
      });
    }
  }

  private git(args: string[], { gitDir = this.repository.gitDir, path = "", input = "" } = {}): Promise<string> {
    const cwd = join(this.root, path);
    const index = path ? `${this.index}-${encodeURIComponent(path)}` : this.index;
    const env = { GIT_DIR: gitDir, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: index };
    return git([...PLAIN_CHECKOUT, ...args], { cwd, env, input });
  }
}
