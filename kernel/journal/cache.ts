import { rmSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";
import type { Database, RootDatabase } from "lmdb";
import { digest } from "../data.js";
import { quarantineIfDamaged } from "./damage.js";
import { Locks } from "./locks.js";
import { closeStore, openStore } from "./store.js";

/** Returns the path of Forge's cache for a repository. */
export const cacheFolderOf = (gitDir: string): string => {
  const xdg = process.env.XDG_CACHE_HOME;
  return join(xdg ? join(xdg, "forge") : envPaths("forge", { suffix: "" }).cache, digest(gitDir).slice(0, 12));
};

/**
 * One repository's cache folder, outside the checkout. Everything in it can be rebuilt, so a damaged store is deleted.
 */
export class Cache {
  readonly locks: Locks;
  private readonly root: RootDatabase;

  constructor(readonly folder: string) {
    const damaged = join(folder, `tables-damaged-${process.pid}`);
    if (quarantineIfDamaged(join(folder, "tables"), damaged)) rmSync(damaged, { recursive: true, force: true });
    this.root = openStore(join(folder, "tables"), { maxDbs: 32, noSync: true });
    this.locks = new Locks(this.table("locks"));
  }

  table<Value>(name: string): Database<Value, string> {
    return this.root.openDB<Value, string>({ name });
  }

  close(): Promise<void> {
    return closeStore(this.root, join(this.folder, "tables"));
  }
}
