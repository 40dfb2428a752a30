import { setTimeout as sleep } from "node:timers/promises";
import type { JournalEvent } from "forge-agent";
import { withDeadlinePaused } from "#kernel";

export const POLL_MS = 300;

/** Whether a person has paused the run. While they have, no epic and no attempt starts. */
export class Pause {
  isPaused = false;

  follow({ type }: JournalEvent): void {
    if (type === "run_paused") this.isPaused = true;
    if (type === "run_resumed" || type === "run_started") this.isPaused = false;
  }

  /** Resolves at once if the run isn't paused. The wait counts toward no deadline. */
  async waitUntilResumed(signal: AbortSignal): Promise<void> {
    while (this.isPaused && !signal.aborted) await withDeadlinePaused(() => sleep(POLL_MS));
    signal.throwIfAborted();
  }
}
