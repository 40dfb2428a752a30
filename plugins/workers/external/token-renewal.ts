import { setTimeout as sleep } from "node:timers/promises";
import type { Forge } from "forge-agent";
import { withDeadlinePaused } from "#kernel";
import type { TokenFile } from "./token-file.js";

const LOCK = "login-renewal";
const SYNC_MS = 100;
/** An agent that hasn't renewed by now isn't going to, and must not block the others. */
const MAX_RENEWAL_MS = 30_000;

/** Runs an agent with its copies of the login kept current. If the token is due, one agent starts and renews it. */
export async function withLogin<T>(
  files: TokenFile[],
  { locks }: Forge["cache"],
  signal: AbortSignal,
  run: () => Promise<T>,
): Promise<T> {
  const isDue = () => files.some((file) => file.isDue());
  let unlock: (() => void) | undefined;
  while (isDue()) {
    unlock = locks.tryTake(LOCK);
    if (unlock) break;
    await withDeadlinePaused(() => sleep(SYNC_MS));
    signal.throwIfAborted();
  }
  const release = () => {
    unlock?.();
    unlock = undefined;
  };
  const started = Date.now();
  const sync = () => {
    for (const file of files) file.sync();
    if (unlock && (!isDue() || Date.now() - started > MAX_RENEWAL_MS)) release();
  };
  const timer = setInterval(() => {
    try {
      sync();
    } catch {
      // The last try, below, reports the error.
    }
  }, SYNC_MS);
  try {
    for (const file of files) file.create();
    return await run().finally(sync);
  } finally {
    clearInterval(timer);
    release();
  }
}
