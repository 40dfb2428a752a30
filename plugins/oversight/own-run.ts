import type { Forge, JournalEvent } from "forge-agent";

/**
 * Listens to the events of this process's own runs, once each. Every process sees the whole journal, and may run
 * several
 * times, as chat does.
 */
export function onOwnRun(forge: Forge, listener: (event: JournalEvent) => void): void {
  let after = Infinity;
  forge.onStart(({ dryRun }) => {
    if (!dryRun) after = forge.journal.lastSeq;
  });
  forge.onEvent((event) => {
    if (event.seq <= after) return;
    if (event.type === "run_finished") after = Infinity;
    listener(event);
  });
}
