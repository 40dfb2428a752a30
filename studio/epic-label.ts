import type { EpicSummary } from "./overview.js";

const LABELS: Partial<Record<EpicSummary["state"], string>> = {
  done: "landed",
  unverified: "landed, unverified",
  absent: "not on the target",
  shelved_by_redteam: "shelved by the red team",
  abandoned_pending: "left pending",
};

/** Whether only another epic keeps this one from starting. */
export const isBlocked = ({ state, blocked_by }: EpicSummary): boolean =>
  (state === "queued" || state === "abandoned_pending") && blocked_by.length > 0;

/** Names an epic's state in a few words, for the dashboard and the terminal UI. */
export function labelEpic(epic: EpicSummary): string {
  const { state, stage, request, cause } = epic;
  if (isBlocked(epic)) return "blocked";
  if (state === "queued") return request ?? state;
  if (state === "running") return stage ?? state;
  if (state === "escalated") return describeWait(epic);
  if (cause === "epic.cancelled") return "cancelled";
  if (cause === "epic.reverted") return "reverted";
  return LABELS[state] ?? state;
}

function describeWait({ question, branch_changed, commit, url }: EpicSummary): string {
  if (question) return "has a question";
  if (branch_changed) return "branch changed";
  if (commit) return "needs approval";
  return url ? "waits for a merge" : "needs you";
}
