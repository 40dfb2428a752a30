import { existsSync } from "node:fs";
import { cp, mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { Unavailable } from "../errors.js";
import { Cache, cacheFolderOf } from "../journal/cache.js";
import { createQueue } from "../process/deadline.js";
import { fields, git } from "./git.js";
import { writeGitFolder } from "./git-folder.js";
import type { Repository } from "./repository.js";

export interface Worktree {
  root: string;
  /** Private to this worktree, and kept from one tree to the next, so that builds are incremental. */
  cache: string;
  /** The files as they now stand, less ignored ones. `.forge/` and `without` stay as the tree had them. */
  snapshot(without?: readonly string[]): Promise<string>;
  /** Keeps the files that are now neither in the tree nor ignored out of every snapshot. */
  disownUntracked(): Promise<void>;
  /** Files of the tree that have changed since it was checked out. */
  modified(): Promise<string[]>;
}

export interface WorktreeRequest {
  /** Worktrees of different purposes never share a folder, so what a worker leaves can't reach a proof. */
  purpose: string;
  commit: string;
  /** The tree to check out, where it isn't the commit's. */
  tree?: string;
  /** Patterns of ignored folders that may stay from the last use, such as installed dependencies. */
  keep?: readonly string[];
  /** The ref that gets the files if Forge dies while they are out. */
  salvageTo?: string;
}

const PLAIN_CHECKOUT = ["sparseCheckout", "fsmonitor", "splitIndex", "untrackedCache", "ignoreStat"]
  .flatMap((setting) => ["-c", `core.${setting}=false`])
  .concat("-c", "submodule.recurse=false", "-c", "core.trustctime=true", "-c", "core.safecrlf=false");

/**
 * Reusable checkouts outside the repository. Each has a throwaway `.git` that borrows the user's objects, so a worker
 * may commit, branch or stash without reaching their refs. Forge never reads that `.git`: it checks out and snapshots
 * through the user's repository, with an index that lies outside the worktree.
 */
export class Worktrees {
  constructor(
    private readonly repository: Repository,
    private readonly cache: Cache,
  ) {}

  async use<T>(request: WorktreeRequest, work: (worktree: Worktree) => Promise<T>): Promise<T> {
    for (let number = 1; ; number++) {
      const name = `${request.purpose}-${number}`;
      const release = this.cache.locks.tryTake(name);
      if (!release) continue;
      try {
        await this.salvage(name);
        await this.checkOut(name, request);
        if (request.salvageTo) this.unsaved.putSync(name, { ref: request.salvageTo, parent: request.commit });
        const { root, cache } = this.pathsOf(name);
        let disowned: string[] = [];
        const disownUntracked = async () => {
          disowned = await this.untracked(name);
        };
        const modified = () =>
          this.gitIn(name, ["diff", "--name-only", "-z", "--no-ext-diff", "--ignore-submodules"]).then(fields);
        // Snapshots share one index.
        const inTurn = createQueue(1);
        const snapshot = (without?: readonly string[]) =>
          inTurn(() => this.snapshot(name, request.tree ?? request.commit, without, disowned));
        const result = await work({ root, cache, disownUntracked, modified, snapshot });
        this.unsaved.removeSync(name);
        return result;
      } finally {
        await this.salvage(name).finally(release);
      }
    }
  }

  /** Pins the files of workers whose engine died. */
  async salvageAll(): Promise<void> {
    for (const name of [...this.unsaved.getKeys()]) {
      const release = this.cache.locks.tryTake(name);
      if (release) await this.salvage(name).finally(release);
    }
  }

  /** Removes every worktree that isn't in use, after its unsaved files are pinned. */
  async removeIdle(): Promise<{ removed: number; busy: number }> {
    const count = { removed: 0, busy: 0 };
    for (const name of await readdir(join(this.cache.folder, "worktrees")).catch(() => [])) {
      const release = this.cache.locks.tryTake(name);
      count[release ? "removed" : "busy"]++;
      if (release)
        await this.salvage(name)
          .then(() => rm(this.pathsOf(name).folder, { recursive: true, force: true }))
          .finally(release);
    }
    return count;
  }

  private get unsaved() {
    return this.cache.table<{ ref: string; parent: string }>("unsaved");
  }

  private pathsOf(name: string) {
    const folder = join(this.cache.folder, "worktrees", name);
    return { folder, root: join(folder, "tree"), cache: join(folder, "cache"), index: join(folder, "index") };
  }

  private gitIn(
    name: string,
    args: string[],
    { gitDir = this.repository.gitDir, path = "", input = "" } = {},
  ): Promise<string> {
    const { root, index } = this.pathsOf(name);
    const cwd = join(root, path);
    const env = {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: cwd,
      GIT_INDEX_FILE: path ? `${index}-${encodeURIComponent(path)}` : index,
    };
    return git([...PLAIN_CHECKOUT, ...args], { cwd, env, input });
  }

  /** A repository inside the worktree is listed as its folder, with a closing slash. */
  private untracked(name: string): Promise<string[]> {
    return this.gitIn(name, ["ls-files", "-oz", "--exclude-standard"]).then(fields);
  }

  private async snapshot(
    name: string,
    start: string,
    without: readonly string[] = [],
    disowned: readonly string[] = [],
  ): Promise<string> {
    // Git would record a repository that a worker made as a bare pointer, and none of its files.
    const nested = (await this.untracked(name)).filter((path) => path.endsWith("/") && !disowned.includes(path));
    for (const path of nested) await rm(join(this.pathsOf(name).root, path, ".git"), { recursive: true });
    if (nested.length > 0) return this.snapshot(name, start, without, disowned);
    await this.gitIn(name, ["add", "--all"]);
    const input = disowned.map((path) => `${path.replace(/\/$/, "")}\0`).join("");
    if (input) await this.gitIn(name, ["update-index", "--force-remove", "-z", "--stdin"], { input });
    await this.gitIn(name, ["reset", "-q", start, "--", ".forge", ...without]);
    return this.gitIn(name, ["write-tree"]);
  }

  private async salvage(name: string): Promise<void> {
    const unsaved = this.unsaved.get(name);
    if (!unsaved) return;
    const { folder, root, index } = this.pathsOf(name);
    if (existsSync(root) && (await this.repository.read.commitOf(unsaved.parent))) {
      await rm(`${index}.lock`, { force: true });
      // Files that git can't take are moved aside whole, so that they neither are lost nor block every later run.
      const aside = join(this.cache.folder, `unsaved-${Date.now()}`);
      const tree = await this.snapshot(name, unsaved.parent).catch(() => rename(folder, aside));
      const commit = await this.repository.commit(
        tree ?? `${unsaved.parent}^{tree}`,
        [unsaved.parent],
        tree ? "Unfinished attempt" : `Unfinished attempt, kept in ${aside}`,
      );
      await this.repository.git(["update-ref", unsaved.ref, commit]);
    }
    this.unsaved.removeSync(name);
  }

  private async checkOut(name: string, { commit, tree = commit, keep = [] }: WorktreeRequest): Promise<void> {
    const { folder, root, cache, index } = this.pathsOf(name);
    const fill = async (treeish: string, at?: { gitDir: string; path: string }) => {
      await this.gitIn(name, ["read-tree", "-u", "--reset", treeish], at);
      await this.gitIn(name, ["clean", "-ffdxq", ...keep.flatMap((pattern) => ["-e", pattern])], at);
      if (!existsSync(join(root, at?.path ?? "", ".gitmodules"))) return;
      for (const entry of fields(await this.gitIn(name, ["ls-files", "-sz"], at))) {
        const [, pinned, submodule] = entry.match(/^160000 (\w+) \d\t(.*)$/s) ?? [];
        if (!pinned || !submodule) continue;
        const path = join(at?.path ?? "", submodule);
        const gitDir = await this.repository.ask([
          "rev-parse",
          "--resolve-git-dir",
          join(this.repository.root, path, ".git"),
        ]);
        // One that the user hasn't checked out stays empty, as it is for them.
        if (gitDir)
          await fill(pinned, { gitDir, path }).catch(() => {
            throw new Unavailable(
              `The submodule ${path} lacks commit ${pinned}. Run \`git submodule update --recursive\`.`,
            );
          });
      }
    };
    const refill = async () => {
      await Promise.all(
        [join(root, ".git"), `${index}.lock`].map((path) => rm(path, { recursive: true, force: true })),
      );
      await Promise.all([root, cache].map((path) => mkdir(path, { recursive: true })));
      await fill(tree);
    };
    // Whatever the last user did to the folder, a new one works.
    await refill().catch(() => rm(folder, { recursive: true, force: true }).then(refill));
    await writeGitFolder(this.repository, join(root, ".git"), commit);
    await cp(index, join(root, ".git/index"), { preserveTimestamps: true });
  }
}

/** Lends a commit's files, for when no host is open yet. */
export async function withCopy<T>(
  repository: Repository,
  commit: string,
  work: (root: string) => Promise<T>,
): Promise<T> {
  const cache = new Cache(cacheFolderOf(repository.gitDir));
  try {
    return await new Worktrees(repository, cache).use({ purpose: "config", commit }, ({ root }) => work(root));
  } finally {
    await cache.close();
  }
}
