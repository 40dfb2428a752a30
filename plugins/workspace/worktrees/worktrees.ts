import { existsSync } from "node:fs";
import { mkdir, readdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Forge, Repository } from "forge-agent";
import { type Cache, createQueue, requireDiskSpace } from "#kernel";
import { resolveWorkFolder } from "#shared";
import { Checkout } from "./checkout.js";
import { ObjectStore } from "./object-store.js";
import { WorkerFiles } from "./worker-files.js";

export interface Worktree {
  root: string;
  /** Private to this worktree, and kept from one tree to the next, so that builds are incremental. */
  cache: string;
  /** The object folders outside it that its `.git` reads. */
  objectFolders: string[];
  /** Writes a tree of the current files that aren't ignored. `.forge/` stays as it was checked out. */
  snapshot(): Promise<string>;
  /** Keeps these paths out of every snapshot, the one after a crash included. */
  withhold(paths: readonly string[]): void;
  exclude: WorkerFiles["exclude"];
  listSubmoduleEdits: WorkerFiles["listSubmoduleEdits"];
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
  /** The ref under which the files are saved if Forge crashes while the worktree is in use. */
  salvageTo?: string;
}

/** What it takes to save a worktree's files after a crash. */
interface Unsaved {
  ref: string;
  parent: string;
  without?: string[];
  excluded?: [string, string | undefined][];
}

/** A pool of checkouts outside the repository. The files of a worker that was interrupted are saved before reuse. */
export class Worktrees {
  readonly objects: ObjectStore;
  private readonly workFolder: string;

  constructor(
    private readonly repository: Repository,
    private readonly cache: Cache,
  ) {
    this.workFolder = resolveWorkFolder(cache.folder);
    this.objects = new ObjectStore(repository, cache);
  }

  async use<T>(request: WorktreeRequest, work: (worktree: Worktree) => Promise<T>): Promise<T> {
    const { purpose, commit, tree = commit, keep = [], salvageTo } = request;
    await mkdir(this.workFolder, { recursive: true });
    requireDiskSpace(this.cache.folder, this.workFolder);
    const { name, release } = this.takeFree(purpose);
    const checkout = this.checkoutOf(name);
    const written = new WorkerFiles(checkout);
    const serially = createQueue(1);
    const without: string[] = [];
    const remember = () => {
      if (salvageTo)
        this.unsaved.putSync(name, { ref: salvageTo, parent: commit, without, excluded: [...written.excluded] });
    };
    try {
      await this.salvage(name);
      const objectFolders = await checkout.reset(commit, tree, keep, this.objects);
      remember();
      const result = await work({
        root: checkout.root,
        cache: checkout.cache,
        objectFolders,
        modified: () => checkout.modified(),
        // Snapshots share one index.
        snapshot: () => serially(() => written.snapshot(tree, without)),
        withhold(paths) {
          without.push(...paths);
          remember();
        },
        exclude: (leftBy) => written.exclude(leftBy).then(remember),
        listSubmoduleEdits: () => written.listSubmoduleEdits(),
      });
      this.unsaved.removeSync(name);
      return result;
    } finally {
      await this.salvage(name).finally(release);
    }
  }

  /** Saves the unsaved files of each worktree that isn't in use, and then calls `visit` on it. */
  async eachIdle(visit: (checkout: Checkout) => Promise<void>): Promise<{ idle: number; busy: number }> {
    const count = { idle: 0, busy: 0 };
    const listings = [this.workFolder, this.cache.folder].map((folder) =>
      readdir(join(folder, "worktrees")).catch(() => []),
    );
    for (const name of new Set((await Promise.all(listings)).flat())) {
      const release = this.cache.locks.tryTake(name);
      if (!release) {
        count.busy++;
        continue;
      }
      count.idle++;
      try {
        await this.salvage(name);
        await visit(this.checkoutOf(name));
      } finally {
        release();
      }
    }
    return count;
  }

  private takeFree(purpose: string): { name: string; release(): void } {
    for (let number = 1; ; number++) {
      const name = `${purpose}-${number}`;
      const release = this.cache.locks.tryTake(name);
      if (release) return { name, release };
    }
  }

  private get unsaved() {
    return this.cache.table<Unsaved>("unsaved");
  }

  private checkoutOf(name: string, folder = this.workFolder): Checkout {
    return new Checkout(this.repository, join(folder, "worktrees", name));
  }

  private async salvage(name: string): Promise<void> {
    // Release 0.1.0 kept every worktree in the cache folder.
    const old = this.checkoutOf(name, this.cache.folder);
    const hasMoved = this.workFolder !== this.cache.folder && existsSync(old.folder);
    await this.saveFiles(name, hasMoved ? old : this.checkoutOf(name));
    if (hasMoved) await old.remove();
  }

  private async saveFiles(name: string, checkout: Checkout): Promise<void> {
    const unsaved = this.unsaved.get(name);
    if (!unsaved) return;
    if (existsSync(checkout.root) && (await this.repository.read.resolveCommit(unsaved.parent))) {
      await checkout.unlock();
      // Files that git can't take are moved aside whole, so that they neither are lost nor block every later run.
      const aside = join(dirname(dirname(checkout.folder)), `unsaved-${Date.now()}`);
      const tree = await new WorkerFiles(checkout, unsaved.excluded)
        .snapshot(unsaved.parent, unsaved.without)
        .catch(() => {
          // On a full disk, throw. The next start saves them in the usual way.
          requireDiskSpace(this.repository.gitDir, checkout.folder);
          return rename(checkout.folder, aside);
        });
      const commit = await this.repository.commit(
        tree ?? `${unsaved.parent}^{tree}`,
        [unsaved.parent],
        tree ? "Unfinished attempt" : `Unfinished attempt, kept in ${aside}`,
      );
      await this.repository.git(["update-ref", unsaved.ref, commit]);
    }
    this.unsaved.removeSync(name);
  }
}

export const openWorktrees = ({ repository, cache }: Pick<Forge, "repository" | "cache">): Worktrees =>
  new Worktrees(repository, cache);
