import type { ViewDefinition } from "../journal/journal.js";
import { type Epic, withIntake } from "../schema/epic.js";
import { isKernelEvent, Outcome, type OutcomeKind } from "../schema/events.js";
import { isSameWork } from "./progress.js";

export interface EpicStatus {
  spec: Epic;
  /** The short title that intake gave it. */
  title?: string;
  state: "queued" | "running" | OutcomeKind;
  /** The stage at work, while it runs. */
  stage?: string;
  outcome?: Outcome;
  /** The branch that it was last taken up for. */
  target?: string;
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
  "epic_reverted",
]);

/** One row for each epic that the journal knows, by id. */
export const EPICS_VIEW: ViewDefinition<EpicStatus> = {
  name: "epics",
  version: 1,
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
        since,
        requested: row?.requested ?? false,
      };
    if (event.type === "epic_reverted") {
      const message = `It was reverted by ${event.commit.slice(0, 10)}.`;
      const outcome = {
        kind: "shelved" as const,
        cause: "epic.reverted",
        message,
        advice: `\`forge requeue ${event.epic}\` builds it again.`,
      };
      return { spec: event.spec, state: "shelved", outcome, since, requested: row?.requested ?? false };
    }
    if (!row) return row;
    if (event.type === "task_understood") return { ...row, title: withIntake(row.spec, event.intake).title };
    if (event.type === "node_enter") return row.state === "running" ? { ...row, stage: event.node } : row;
    if (event.type === "epic_outcome")
      return { ...row, state: event.kind, stage: undefined, outcome: Outcome.parse(event), since };
    return row.state === "running" ? row : { ...row, state: "queued", since };
  },
};

/** Whether a trailer on the target settles an epic. It doesn't while this journal has a landing of its own to confirm, or a request. */
export const trailerSettles = (row?: EpicStatus): boolean =>
  !row || !(row.state === "running" || row.state === "queued" || /^(merge|target)\./.test(row.outcome?.cause ?? ""));
