import type { ViewDefinition } from "#kernel";
import { isKernelEvent } from "#kernel";
import { isFromPerson, isTemporary } from "./record.js";

/** What this clone is doing about an epic. */
export interface Activity {
  /** The event that set it going. Absent once it has an outcome that a run doesn't retry. */
  startedBy?: string;
  /** A person set it going in this clone, and not through the git host. */
  isRequested?: boolean;
  /** The tips of its remote branch that its work takes account of. "" stands for no branch. */
  tips?: string[];
}

const STARTS = [
  "epic_started",
  "epic_answered",
  "epic_approved",
  "epic_rejected",
  "epic_requeued",
  "revision_requested",
  "offer_closed",
];
const OTHERS = ["branch_seen", "epic_queued", "epic_outcome", "epic_cancelled"];

export const ACTIVITY_VIEW: ViewDefinition<Activity> = {
  name: "delivery_activity",
  version: 3,
  keys: ({ type, epic }) => (epic && (STARTS.includes(type) || OTHERS.includes(type)) ? [epic] : []),
  reduce(row = {}, event) {
    if (!isKernelEvent(event)) return { ...row, tips: event.tips as string[] };
    switch (event.type) {
      case "epic_outcome":
        // One that only waited for another epic was never at work.
        return isTemporary(event) && event.cause !== "dependency.not_done" ? row : { tips: row.tips };
      case "epic_queued":
        return isFromPerson(event) ? { startedBy: event.type, isRequested: true } : row;
      case "epic_cancelled":
        return { tips: row.tips };
      case "epic_started":
        return { ...row, startedBy: row.startedBy ?? event.type };
      case "revision_requested":
        return { ...row, startedBy: event.type, tips: [event.work.head] };
      default:
        return { ...row, startedBy: event.type, isRequested: "source" in event && isFromPerson(event) };
    }
  },
};
