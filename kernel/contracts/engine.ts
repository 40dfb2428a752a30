import type { Epic } from "../schema/epic.js";
import type { Outcome, OutcomeKind, PersonSource, Stop } from "../schema/events.js";
import type { EpicState } from "../state/epic-state.js";

/** Which epics a run works on, and when it stops. */
export interface RunRequest {
  /** Stop when nothing more can be done, and don't wait for more. */
  once?: boolean;
  /** Run no epic but these. */
  only?: readonly string[];
  /** Epics to queue once the start has succeeded. */
  queue?: readonly Epic[];
  /** Where a person asked for them. Default: the command line. */
  source?: PersonSource;
  maxTasks?: number;
  maxEpicRetries?: number;
  /**
   * Aborting ends each running epic as `abandoned_pending`. If the reason is an `EpicStopped`, that gives the outcome.
   */
  signal: AbortSignal;
}

/** How a run ended, with each epic's outcome. */
export interface RunResult {
  /** True if every epic that was started ended `done`. */
  ok: boolean;
  outcomes: Record<string, OutcomeKind>;
  /** Why the run ended early, or fails though its epics are done. */
  reason?: string;
}

/** What the scheduler decides for one epic. */
export interface EpicSchedule {
  /** The commit to build on, in place of the target's tip. The epic then doesn't land yet. */
  stackBase?: string;
  /** Awaited before each attempt. */
  waitUntilResumed(signal: AbortSignal): Promise<void>;
}

/** What the `scheduler` service gets. It chooses when each epic starts, and has no say in how one ends. */
export interface Engine {
  /** The branch that epics land on. */
  readonly target: string;
  readonly request: Pick<RunRequest, "once" | "only" | "maxTasks" | "signal">;
  /** Reads the state of every epic, and the target's tip at that moment. */
  listEpics(): Promise<{ epics: EpicState[]; tip: string }>;
  /** Passes epics through the `select` hook, and returns their ids in the order to run them. */
  select(epics: Epic[]): Promise<string[]>;
  /** Runs a listed epic to its outcome. */
  runEpic(id: string, schedule: EpicSchedule): Promise<{ outcome: Outcome; endsRun: boolean }>;
  /** Ends a listed epic as `abandoned_pending`, without running it. */
  abandon(id: string, reason: Pick<Stop, "cause" | "message" | "advice">): Promise<void>;
}
