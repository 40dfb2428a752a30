import type { Host } from "../host/host.js";
import { HONESTY_INVARIANTS } from "../schema/events.js";

export const POLL_MS = 300;

export interface JournalWatcher {
  /** The types of the `HONESTY_INVARIANTS` events that this run has seen. */
  violations: Set<string>;
  stop(): void;
}

/** Polls the journal during a run, so that listeners hear of what other processes append. */
export function watchJournal(host: Pick<Host, "listeners" | "deliver">): JournalWatcher {
  const violations = new Set<string>();
  const listener = {
    plugin: "engine",
    run({ type }: { type: string }) {
      if (HONESTY_INVARIANTS.includes(type)) violations.add(type);
    },
  };
  host.listeners.event.push(listener);
  const poll = setInterval(() => host.deliver(), POLL_MS);
  return {
    violations,
    stop() {
      clearInterval(poll);
      host.listeners.event = host.listeners.event.filter((other) => other !== listener);
    },
  };
}
