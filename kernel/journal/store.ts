import { chmodSync, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { open, type RootDatabase, type RootDatabaseOptions } from "lmdb";
import { closeDescriptorsOnExec } from "../process/descriptors.js";
import { requireDiskSpace } from "../process/disk.js";
import { DATA_FILE, markClosed, markOpen } from "./damage.js";

/** Opens an lmdb store that only this user can read. It checks for space first, since lmdb crashes on a full disk. */
export function openStore(path: string, options: RootDatabaseOptions): RootDatabase {
  makePrivateFolder(path);
  if (!existsSync(join(path, DATA_FILE))) requireDiskSpace(path);
  markOpen(path);
  const store = open({ path, ...options });
  closeDescriptorsOnExec();
  for (const file of [DATA_FILE, "lock.mdb"]) makePrivate(join(path, file));
  return store;
}

export async function closeStore(store: RootDatabase, path: string): Promise<void> {
  await store.close();
  markClosed(path);
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true });
  makePrivate(path);
}

function makePrivate(path: string): void {
  const { mode, uid } = statSync(path);
  if (mode & 0o077 && uid === process.getuid?.()) chmodSync(path, mode & 0o700);
}
