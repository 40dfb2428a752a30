import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "../host/host.js";
import { withDeadlinePaused } from "../process/deadline.js";
import { HONESTY_INVARIANTS } from "../schema/events.js";

export const POLL_MS = 300;

export interface Watch {
  /** The honesty invariants that this run has seen. */
  broken: Set<string>;
  isPaused(): boolean;
  waitUntilResumed(signal: AbortSignal): Promise<void>;
  end(): void;
}

/** Follows the journal for pauses, which any process may ask for, and for broken invariants. */
export function watch(host: Host): Watch {
  let paused = false;
  const broken = new Set<string>();
  const listener = {
    plugin: "engine",
    run({ type }: { type: string }) {
      if (type === "run_paused" || type === "run_resumed") paused = type === "run_paused";
      if (HONESTY_INVARIANTS.includes(type)) broken.add(type);
    },
  };
  host.listeners.event.push(listener);
  const poll = setInterval(() => host.deliver(), POLL_MS);
  return {
    broken,
    isPaused: () => paused,
    async waitUntilResumed(signal: AbortSignal) {
      while (paused && !signal.aborted) await withDeadlinePaused(() => sleep(POLL_MS));
      signal.throwIfAborted();
    },
    end() {
      clearInterval(poll);
      host.listeners.event = host.listeners.event.filter((other) => other !== listener);
    },
  };
}
