import type { ViewDefinition } from "../journal/journal.js";
import { type Epic, isSameWork, withIntake } from "../schema/epic.js";
import { isKernelEvent, Outcome, type OutcomeKind, type Stop } from "../schema/events.js";

/** What the journal says of an epic. For its true state, which also depends on git, see `EpicState`. */
export interface EpicStatus {
  spec: Epic;
  /** The short title that intake gave it. */
  title?: string;
  state: "queued" | "running" | OutcomeKind;
  /** The current stage, while it runs. */
  stage?: string;
  outcome?: Outcome;
  /** The target branch of its last run, and that branch's tip at the start. */
  target?: string;
  base?: string;
  /** What a person last asked, while it is queued. */
  request?: "approved" | "rejected" | "requeued" | "answered";
  /** When the state last changed. */
  since: string;
  /** It was queued by a request, and isn't in the backlog file. */
  requested: boolean;
}

const MOVES = new Set([
  "epic_queued",
  "epic_started",
  "task_understood",
  "epic_outcome",
  "epic_approved",
  "epic_rejected",
  "epic_requeued",
  "epic_answered",
  "epic_cancelled",
  "epic_reverted",
  "revision_requested",
  "offer_closed",
]);

export const cancelledOutcome = (id: string): Stop => ({
  kind: "shelved",
  cause: "epic.cancelled",
  message: "It was cancelled.",
  advice: `\`forge backlog unshelve ${id}\` continues from its work so far. \`forge requeue ${id}\` starts again.`,
});

export const revertedOutcome = (id: string, by?: string): Outcome => ({
  kind: "shelved",
  cause: "epic.reverted",
  message: by ? `It was reverted by ${by.slice(0, 10)}.` : "It landed, and its changes have since been undone.",
  advice: `\`forge requeue ${id}\` builds it again.`,
});

/** One row for each epic that the journal knows, by id. */
export const EPICS_VIEW: ViewDefinition<EpicStatus> = {
  name: "epics",
  version: 2,
  keys: ({ type, epic, plugin }) =>
    epic !== undefined && (MOVES.has(type) || (type === "node_enter" && !plugin)) ? [epic] : [],
  reduce(row, event) {
    if (!isKernelEvent(event)) return row;
    const since = event.time;
    if (event.type === "epic_queued") return { spec: event.spec, state: "queued", since, requested: true };
    if (event.type === "epic_started")
      return {
        spec: event.spec,
        title: row && isSameWork(row.spec, event.spec) ? row.title : undefined,
        state: "running",
        target: event.target,
        base: event.base,
        since,
        requested: row?.requested ?? false,
      };
    if (event.type === "epic_reverted") {
      const outcome = revertedOutcome(event.spec.id, event.commit);
      return { spec: event.spec, state: "shelved", outcome, since, requested: row?.requested ?? false };
    }
    if (event.type === "epic_requeued" && !row && event.spec)
      return { spec: event.spec, state: "queued", request: "requeued", since, requested: false };
    if (event.type === "revision_requested" || event.type === "offer_closed") {
      const queued = { spec: event.spec, state: "queued", request: undefined, since } as const;
      return row?.state === "running" ? row : { requested: false, ...row, ...queued };
    }
    if (event.type === "epic_cancelled") {
      const spec = event.spec ?? row?.spec;
      // A running epic gets its outcome from the engine.
      if (!spec || row?.state === "running" || (row?.state === "done" && isSameWork(row.spec, spec))) return row;
      const outcome = { ...cancelledOutcome(spec.id), branch: event.branch ?? row?.outcome?.branch };
      return { requested: false, ...row, spec, state: "shelved", request: undefined, outcome, since };
    }
    if (!row) return row;
    if (event.type === "epic_answered" && !(row.state === "escalated" && row.outcome?.question)) return row;
    if (event.type === "task_understood") return { ...row, title: withIntake(row.spec, event.intake).title };
    if (event.type === "node_enter") return row.state === "running" ? { ...row, stage: event.node } : row;
    if (event.type === "epic_outcome")
      return { ...row, state: event.kind, stage: undefined, outcome: Outcome.parse(event), since };
    const request = event.type.replace("epic_", "") as EpicStatus["request"];
    return row.state === "running" ? row : { ...row, state: "queued", request, since };
  },
};
