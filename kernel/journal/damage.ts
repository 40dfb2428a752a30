// lmdb maps its file into memory, so a damaged one ends the process with a signal. A store is therefore read by a child
// process first, whenever its file isn't as Forge last left it.

import { spawnSync } from "node:child_process";
import { accessSync, constants, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import writeFileAtomic from "write-file-atomic";
import { requireDiskSpace } from "../process/disk.js";
import { type Holder, readStartTime } from "./locks.js";

export const DATA_FILE = "data.mdb";
/** The exit code with which the probe reports damage. */
export const DAMAGED = 3;
const CRASHES = ["SIGBUS", "SIGSEGV", "SIGABRT", "SIGFPE", "SIGILL", "SIGTRAP"];
const PROBE = fileURLToPath(new URL("./probe.js", import.meta.url));

/**
 * The data file when it was last known to be intact. If `user` is set, that process has it open and may have written
 * since.
 */
type Mark = { size: number; modified: number; user?: Holder };

const markFile = (path: string) => join(path, "last-seen.json");
const isAlive = (user?: Holder) => user !== undefined && readStartTime(user.pid) === user.started;

function readMark(path: string): Mark | undefined {
  try {
    return JSON.parse(readFileSync(markFile(path), "utf8"));
  } catch {
    return undefined;
  }
}

function writeMark(path: string, user?: Holder): void {
  const { user: current } = readMark(path) ?? {};
  if (current?.pid !== process.pid && isAlive(current)) return;
  const { size = 0, mtimeMs: modified = 0 } = statSync(join(path, DATA_FILE), { throwIfNoEntry: false }) ?? {};
  try {
    writeFileAtomic.sync(markFile(path), JSON.stringify({ size, modified, user } satisfies Mark), {
      mode: 0o600,
      fsync: false,
    });
  } catch {
    // Without a mark, the next start only takes longer.
  }
}

export const markOpen = (path: string): void =>
  writeMark(path, { pid: process.pid, started: readStartTime(process.pid) ?? "" });
export const markClosed = (path: string): void => writeMark(path);

/** Moves a damaged store to `aside`, and returns what was wrong with it. Returns undefined if it is intact. */
export function quarantineIfDamaged(path: string, aside: string): string | undefined {
  const file = join(path, DATA_FILE);
  const stats = statSync(file, { throwIfNoEntry: false });
  const mark = readMark(path);
  if (!stats) return undefined;
  const isAsLeft = mark?.user
    ? isAlive(mark.user) && stats.size >= mark.size
    : stats.size === mark?.size && stats.mtimeMs === mark.modified;
  if (isAsLeft) return undefined;
  const damage = stats.size === 0 ? "its file is empty" : probe(path);
  if (damage === undefined) {
    markClosed(path);
    return undefined;
  }
  // Another process may have found the damage first, and started a new store.
  if (statSync(file, { throwIfNoEntry: false })?.ino !== stats.ino) return undefined;
  renameSync(path, aside);
  return damage;
}

function probe(path: string): string | undefined {
  // Neither a lack of rights nor a full disk is damage.
  accessSync(join(path, DATA_FILE), constants.R_OK | constants.W_OK);
  const { status, signal } = spawnSync(process.execPath, [PROBE, path], { stdio: "ignore" });
  if (status !== DAMAGED && !CRASHES.includes(signal ?? "")) return undefined;
  requireDiskSpace(path);
  return "its file is cut short or overwritten";
}
