import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "../host/host.js";
import { withDeadlinePaused } from "../process/deadline.js";
import { HONESTY_INVARIANTS } from "../schema/events.js";

export const POLL_MS = 300;

export interface JournalWatcher {
  /** The types of the `HONESTY_INVARIANTS` events that this run has seen. */
  violations: Set<string>;
  isPaused(): boolean;
  /** Resolves at once if the run isn't paused. The wait counts toward no deadline. */
  waitUntilResumed(signal: AbortSignal): Promise<void>;
  stop(): void;
}

/** Polls the journal during a run, since any process may append a pause to it. */
export function watchJournal(host: Pick<Host, "listeners" | "deliver">): JournalWatcher {
  let paused = false;
  const violations = new Set<string>();
  const listener = {
    plugin: "engine",
    run({ type }: { type: string }) {
      if (type === "run_paused") paused = true;
      if (type === "run_resumed") paused = false;
      if (HONESTY_INVARIANTS.includes(type)) violations.add(type);
    },
  };
  host.listeners.event.push(listener);
  const poll = setInterval(() => host.deliver(), POLL_MS);
  return {
    violations,
    isPaused: () => paused,
    async waitUntilResumed(signal) {
      while (paused && !signal.aborted) await withDeadlinePaused(() => sleep(POLL_MS));
      signal.throwIfAborted();
    },
    stop() {
      clearInterval(poll);
      host.listeners.event = host.listeners.event.filter((other) => other !== listener);
    },
  };
}
