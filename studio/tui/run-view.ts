import type { JournalEvent } from "forge-agent";
import type { ViewDefinition } from "#kernel";
import { isKernelEvent } from "#kernel";

export interface Worker {
  epic?: string;
  subtask?: string;
  role: string;
  attempt: number;
  since: string;
  doing: string;
  proving?: boolean;
}

export interface RunTotals {
  usd: number;
  /** Calls whose price is unknown. */
  unpriced: number;
  /** Calls at the fallback rate. */
  estimated: number;
  falseClaims: number;
}

/** What a screen shows of the latest run. */
export interface RunState extends RunTotals {
  /** The totals of all earlier runs. */
  earlier: RunTotals;
  paused: boolean;
  lastFalseClaim?: { epic?: string; message: string };
  /** By the attempt's id. */
  workers: Record<string, Worker>;
}

const ZERO_TOTALS: RunTotals = { usd: 0, unpriced: 0, estimated: 0, falseClaims: 0 };
export const NO_RUN: RunState = { ...ZERO_TOTALS, earlier: ZERO_TOTALS, paused: false, workers: {} };

/** The totals of every run so far, minus `before`. */
export const totalAcrossRuns = (
  { usd, unpriced, estimated, falseClaims, earlier }: RunState,
  before = ZERO_TOTALS,
): RunTotals => ({
  usd: earlier.usd + usd - before.usd,
  unpriced: earlier.unpriced + unpriced - before.unpriced,
  estimated: earlier.estimated + estimated - before.estimated,
  falseClaims: earlier.falseClaims + falseClaims - before.falseClaims,
});

const TYPES = new Set([
  ...["run_started", "run_finished", "run_paused", "run_resumed", "epic_outcome"],
  ...["attempt_started", "attempt_built", "attempt_finished", "tool_call", "model_call"],
  ...["completion_mismatch", "epic_outcome_lie_prevented"],
]);

export const RUN_KEY = "latest";

/** One row, so that a screen opened late in a long run needn't read the run's events. */
export const RUN_VIEW: ViewDefinition<RunState> = {
  name: "screen",
  version: 3,
  keys: ({ type }) => (TYPES.has(type) ? [RUN_KEY] : []),
  reduce: (run, event) => reduceRun(run ?? NO_RUN, event),
};

export function reduceRun(run: RunState, event: JournalEvent): RunState {
  const { epic, subtask } = event;
  const eachWorker = (change: (worker: Worker, id: string) => Worker | undefined): RunState => ({
    ...run,
    workers: Object.fromEntries(
      Object.entries(run.workers).flatMap(([id, worker]) => {
        const changed = change(worker, id);
        return changed ? [[id, changed]] : [];
      }),
    ),
  });
  if (event.type === "model_call") {
    if (typeof event.usd !== "number") return { ...run, unpriced: run.unpriced + 1 };
    const estimated = run.estimated + (event.fallback_rate ? 1 : 0);
    return event.estimate ? run : { ...run, usd: run.usd + event.usd, estimated };
  }
  if (event.type === "tool_call") {
    const doing = [event.name, event.summary].filter(Boolean).join(" ");
    return eachWorker((one) =>
      one.epic === epic && one.subtask === subtask && !one.proving ? { ...one, doing } : one,
    );
  }
  if (!isKernelEvent(event)) return run;
  switch (event.type) {
    case "run_started":
      return { ...NO_RUN, earlier: totalAcrossRuns(run) };
    case "run_finished":
      return { ...run, paused: false, workers: {} };
    case "run_paused":
    case "run_resumed":
      return { ...run, paused: event.type === "run_paused" };
    case "attempt_started": {
      const { id, role, number } = event.attempt;
      const worker = { epic, subtask, role, attempt: number, since: event.time, doing: "working" };
      return { ...run, workers: { ...run.workers, [`${epic}/${id}`]: worker } };
    }
    case "attempt_built":
      return eachWorker((one, id) =>
        id === `${epic}/${event.id}` ? { ...one, doing: "proving", proving: true } : one,
      );
    case "attempt_finished":
      return eachWorker((one, id) => (id === `${epic}/${event.id}` ? undefined : one));
    case "epic_outcome":
      return eachWorker((one) => (one.epic === epic ? undefined : one));
    case "completion_mismatch":
    case "epic_outcome_lie_prevented":
      return { ...run, falseClaims: run.falseClaims + 1, lastFalseClaim: { epic, message: event.message } };
    default:
      return run;
  }
}
