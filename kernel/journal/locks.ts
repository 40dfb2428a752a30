import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "lmdb";
import { withDeadlinePaused } from "../process/deadline.js";

export type Holder = { pid: number; started: string };

/** Returns when a process started, which tells it from a later one with the same id. Undefined if it isn't running. */
export function readStartTime(pid: number): string | undefined {
  try {
    const { state, started } = process.platform === "linux" ? readFromProc(pid) : readFromPs(pid);
    return state.startsWith("Z") ? undefined : started;
  } catch {
    return undefined;
  }
}

function readFromProc(pid: number): { state: string; started: string } {
  // The program's name comes first, in brackets, and may hold spaces.
  const columns = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /s, "")
    .split(" ");
  return { state: columns[0] ?? "", started: columns[19] ?? "" };
}

function readFromPs(pid: number): { state: string; started: string } {
  const env = { PATH: "/bin:/usr/bin", TZ: "UTC" };
  const output = execFileSync("ps", ["-o", "stat=,lstart=", "-p", `${pid}`], { encoding: "utf8", env });
  const [state = "", ...date] = output.trim().split(/\s+/);
  return { state, started: date.join(" ") };
}

/** Locks between processes. A dead holder's lock is free at once. */
export class Locks {
  private readonly self: Holder = { pid: process.pid, started: readStartTime(process.pid) ?? "" };

  constructor(private readonly holders: Database<Holder, string>) {}

  /** The id of the live process that holds the lock. */
  holder(name: string): number | undefined {
    const holder = this.holders.get(name);
    return holder && readStartTime(holder.pid) === holder.started ? holder.pid : undefined;
  }

  /** Takes a lock, and returns the function that releases it. Returns undefined if the lock is held. */
  tryTake(name: string): (() => void) | undefined {
    return this.holders.transactionSync(() => {
      if (this.holder(name)) return undefined;
      this.holders.putSync(name, this.self);
      return () => void this.holders.removeSync(name);
    });
  }

  async withLock<T>(name: string, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    let release = this.tryTake(name);
    while (!release) {
      await withDeadlinePaused(() => sleep(100));
      signal?.throwIfAborted();
      release = this.tryTake(name);
    }
    try {
      return await work();
    } finally {
      release();
    }
  }
}
