import type { Epic } from "../schema/epic.js";
import type { OutcomeKind, PersonSource } from "../schema/events.js";

export interface RunRequest {
  /** Stop when nothing more can be done, and don't wait for more. */
  once?: boolean;
  /** Take up no epic but these. */
  only?: readonly string[];
  /** Epics to queue once the start has succeeded. */
  queue?: readonly Epic[];
  /** Where a person asked for them. Default: the command line. */
  source?: PersonSource;
  maxTasks?: number;
  maxEpicRetries?: number;
  /** Aborting ends each epic at work as `abandoned_pending`, or as the reason says where it is an `EpicStopped`. */
  signal: AbortSignal;
}

export interface RunResult {
  /** Every epic that was taken up ended `done`. */
  ok: boolean;
  outcomes: Record<string, OutcomeKind>;
  /** Why the run ended early, or fails though its epics are done. */
  reason?: string;
}
