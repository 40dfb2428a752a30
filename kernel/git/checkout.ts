import { hash } from "node:crypto";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { cp, lstat, mkdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { Unavailable } from "../errors.js";
import { fields, git } from "./git.js";
import { writeGitFolder } from "./git-folder.js";
import type { Repository } from "./repository.js";

const PLAIN_CHECKOUT = ["sparseCheckout", "fsmonitor", "splitIndex", "untrackedCache", "ignoreStat"]
  .flatMap((setting) => ["-c", `core.${setting}=false`])
  .concat("-c", "submodule.recurse=false", "-c", "core.trustctime=true", "-c", "core.safecrlf=false");

const MODIFIED = ["diff", "--name-only", "-z", "--no-ext-diff", "--ignore-submodules"];

const withoutSlash = (path: string): string => path.replace(/\/$/, "");

type Submodule = { gitDir: string; path: string };

/**
 * The files of one worktree. It has a throwaway `.git` that borrows the user's objects, so a worker may commit, branch
 * or stash without reaching their refs. Forge never runs git on that `.git`: it checks out and snapshots through the user's
 * repository, with an index that lies outside the files.
 */
export class Checkout {
  readonly root: string;
  readonly cache: string;
  private readonly index: string;
  private submodules: Submodule[] = [];
  /** Files that are not the worker's, each with its stamp. One with no stamp is never the worker's, whatever happens to it. */
  private readonly disowned = new Map<string, string | undefined>();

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
      this.submodules = [];
      await this.fill(tree, keep);
    };
    // Whatever the last user did to the folder, a new one works.
    await refill().catch(() => this.remove().then(refill));
    await writeGitFolder(this.repository, join(this.root, ".git"), commit);
    await cp(this.index, join(this.root, ".git/index"), { preserveTimestamps: true });
  }

  /**
   * Keeps what now differs from the tree out of snapshots, until its content changes again. A folder of build output, and
   * a file that a service made, will change without being anyone's work, so they stay out for ever.
   */
  async disown(leftBy: "set-up" | "services"): Promise<void> {
    const [untracked, ...tracked] = await Promise.all([this.untracked(), this.modified(), this.modifiedInSubmodules()]);
    const loose = new Set(leftBy === "set-up" && untracked.length > 0 ? await this.untracked("--directory") : []);
    const isLoose = (path: string) => loose.has(path) && !path.endsWith("/");
    for (const path of untracked)
      if (!this.disowned.has(path)) this.disowned.set(path, isLoose(path) ? this.stampOf(path) : undefined);
    for (const path of tracked.flat()) this.disowned.set(path, this.stampOf(path));
  }

  /** The tree of the files, less ignored ones. `.forge/`, `without` and disowned files stay as `start` has them. */
  async snapshot(start: string, without: readonly string[] = []): Promise<string> {
    // Git would record a repository that a worker made as a bare pointer, and none of its files.
    const nested = (await this.untracked()).filter((path) => path.endsWith("/") && !this.isDisowned(path));
    for (const path of nested) await rm(join(this.root, path, ".git"), { recursive: true });
    if (nested.length > 0) return this.snapshot(start, without);
    await this.git(["add", "--all"]);
    await this.withPaths(["update-index", "--add", "--remove", "-z", "--stdin"], await this.forcedIn(start));
    // By their exact names: a path would also stand for a folder that the worker has put in its place.
    const disowned = new Set([...this.disowned.keys()].filter((path) => this.isDisowned(path)).map(withoutSlash));
    const entries = disowned.size > 0 ? fields(await this.git(["ls-tree", "-rz", start])) : [];
    await this.withPaths(["update-index", "--force-remove", "-z", "--stdin"], [...disowned]);
    const tracked = entries.filter((entry) => disowned.has(entry.slice(entry.indexOf("\t") + 1)));
    await this.withPaths(["update-index", "-z", "--index-info"], tracked);
    await this.git(["reset", "-q", start, "--", ".forge", ...without]);
    return this.git(["write-tree"]);
  }

  /** Changed files that no snapshot can hold, because they lie in a submodule. */
  async stranded(): Promise<string[]> {
    return (await this.modifiedInSubmodules()).filter((path) => !this.isDisowned(path));
  }

  modified(): Promise<string[]> {
    return this.git(MODIFIED).then(fields);
  }

  /** Removes the lock that a git which was killed has left. */
  unlock(): Promise<void> {
    return rm(`${this.index}.lock`, { force: true });
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  private isDisowned(path: string): boolean {
    const stamp = this.disowned.get(path);
    return this.disowned.has(path) && (stamp === undefined || stamp === this.stampOf(path));
  }

  private stampOf(path: string): string {
    const file = join(this.root, path);
    const stats = existsSync(file) ? lstatSync(file) : undefined;
    return `${stats?.mode} ${stats?.isFile() ? hash("sha256", readFileSync(file)) : stats?.mtimeMs}`;
  }

  /** A repository inside the worktree is listed as its folder, with a closing slash. */
  private untracked(...flags: string[]): Promise<string[]> {
    return this.git(["ls-files", "-oz", "--exclude-standard", ...flags]).then(fields);
  }

  private async modifiedInSubmodules(): Promise<string[]> {
    const within = async (submodule: Submodule) =>
      fields(await this.git(MODIFIED, submodule)).map((path) => join(submodule.path, path));
    return (await Promise.all(this.submodules.map(within))).flat();
  }

  /** The ignored files that the worker added all the same. Its index gives their names, and nothing else. */
  private async forcedIn(start: string): Promise<string[]> {
    const index = join(this.root, ".git/index");
    const isFile = await lstat(index).then(
      (stats) => stats.isFile(),
      () => false,
    );
    const ignored = isFile
      ? await this.git(["ls-files", "-ciz", "--exclude-standard"], { index }).then(fields, () => [])
      : [];
    if (ignored.length === 0) return [];
    // Under new rules they may have been added first and ignored after.
    const changed = fields(await this.git(["diff-index", "--cached", "--name-only", "-z", start]));
    return changed.some((path) => basename(path) === ".gitignore") ? [] : ignored;
  }

  private async withPaths(args: string[], paths: readonly string[]): Promise<void> {
    if (paths.length > 0) await this.git(args, { input: paths.map((path) => `${path}\0`).join("") });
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
      this.submodules.push({ gitDir, path });
      await this.fill(pinned, keep, { gitDir, path }).catch(() => {
        throw new Unavailable(
          `The submodule ${path} lacks commit ${pinned}. Run \`git submodule update --recursive\`.`,
        );
      });
    }
  }

  private git(
    args: string[],
    { gitDir = this.repository.gitDir, path = "", input = "", index = this.index } = {},
  ): Promise<string> {
    const cwd = join(this.root, path);
    const env = {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: cwd,
      GIT_INDEX_FILE: path ? `${index}-${encodeURIComponent(path)}` : index,
    };
    return git([...PLAIN_CHECKOUT, ...args], { cwd, env, input });
  }
}
