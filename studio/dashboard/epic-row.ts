import { isBlocked, labelEpic } from "../epic-label.js";
import type { EpicSummary } from "../overview.js";
import type { Tone } from "./graph.js";
import { truncate } from "./timeline.js";

export type EpicRow = ReturnType<typeof toEpicRow>;

const TONES: Record<EpicSummary["state"], Tone> = {
  queued: "quiet",
  running: "busy",
  interrupted: "waits",
  done: "good",
  unverified: "waits",
  absent: "bad",
  removed: "quiet",
  escalated: "waits",
  shelved: "bad",
  shelved_by_redteam: "bad",
  abandoned_pending: "quiet",
  error: "bad",
};

/** An epic as a list shows it. `length` limits its message. */
export function toEpicRow(epic: EpicSummary, length = 300) {
  const { id, title, state, stage, since, commit, url } = epic;
  const message = explainState(epic);
  return {
    id,
    title: truncate(title, length),
    state,
    stage,
    label: labelEpic(epic),
    tone: TONES[state],
    since,
    commit,
    message: message && truncate(message, length),
    blockedBy: isBlocked(epic) ? epic.blocked_by : [],
    // A plugin or a git host gave this address, and it becomes a link.
    url: url && /^https?:\/\//i.test(url) ? url : undefined,
  };
}

function explainState({ state, question, branch_changed, branch, request, cause, message }: EpicSummary) {
  if (question) return question;
  if (branch_changed) return `${branch} was changed after Forge built it, so Forge can't land it as it is.`;
  if (state === "interrupted") return "Its engine stopped while it was running. The next `forge run` resumes it.";
  if (request === "approved") return "It will be proven again, then landed.";
  if (request === "rejected") return "A worker will revise it.";
  // The row lists the dependencies as they stand now.
  return cause === "dependency.not_done" ? undefined : message;
}
