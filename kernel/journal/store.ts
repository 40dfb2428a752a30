import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { open, type RootDatabase, type RootDatabaseOptions } from "lmdb";
import { requireRoom } from "../process/disk.js";

/** Opens an lmdb store. Making one on a full disk would end the process with SIGBUS, and no word. */
export function openStore(path: string, options: RootDatabaseOptions): RootDatabase {
  mkdirSync(path, { recursive: true });
  if (!existsSync(join(path, "data.mdb"))) requireRoom(path);
  return open({ path, ...options });
}
