import { isKernelEvent, type JournalEvent, type ViewDefinition } from "forge-agent";

export interface Worker {
  epic?: string;
  subtask?: string;
  role: string;
  attempt: number;
  since: string;
  doing: string;
  proving?: boolean;
}

export interface Tally {
  usd: number;
  /** Calls whose price is unknown. */
  unpriced: number;
  /** Calls at the fallback rate. */
  estimated: number;
  lies: number;
}

/** What a screen shows of the latest run. */
export interface RunState extends Tally {
  /** Of all the runs before it. */
  earlier: Tally;
  paused: boolean;
  lastLie?: { epic?: string; message: string };
  /** By the attempt's id. */
  workers: Record<string, Worker>;
}

const NOTHING: Tally = { usd: 0, unpriced: 0, estimated: 0, lies: 0 };
export const NO_RUN: RunState = { ...NOTHING, earlier: NOTHING, paused: false, workers: {} };

/** The tally of every run so far, less `before`. */
export const totalOf = ({ usd, unpriced, estimated, lies, earlier }: RunState, before = NOTHING): Tally => ({
  usd: earlier.usd + usd - before.usd,
  unpriced: earlier.unpriced + unpriced - before.unpriced,
  estimated: earlier.estimated + estimated - before.estimated,
  lies: earlier.lies + lies - before.lies,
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
  version: 2,
  keys: ({ type }) => (TYPES.has(type) ? [RUN_KEY] : []),
  reduce: (run, event) => advance(run ?? NO_RUN, event),
};

export function advance(run: RunState, event: JournalEvent): RunState {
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
      return { ...NO_RUN, earlier: totalOf(run) };
    case "run_finished":
      return { ...run, paused: false, workers: {} };
    case "run_paused":
    case "run_resumed":
      return { ...run, paused: event.type === "run_paused" };
    case "attempt_started": {
      const { id, role, number } = event.attempt;
      const worker = { epic, subtask, role, attempt: number, since: event.time, doing: "at work" };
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
      return { ...run, lies: run.lies + 1, lastLie: { epic, message: event.message } };
    default:
      return run;
  }
}
