import { randomUUID } from "node:crypto";
import type { Epic, Forge } from "forge-agent";
import type { HostPullRequest } from "forge-agent/api";
import { counted } from "#shared";
import type { Following } from "../follow/context.js";
import { type EpicRecord, hasRoundStopped, type Round } from "../follow/record.js";
import { PULL_REQUESTS } from "../settings.js";
import { describeResult, describeStop, postOnce } from "./answer.js";
import type { Feedback, Position } from "./feedback.js";

const REASONS: Record<Round["kind"], string> = {
  comments: "comments",
  checks: "failed checks",
  conflict: "a conflict",
};

/** Says that the revisions have cost all that they may, if they have. */
export function describeSpentBudget(forge: Forge, { usd }: EpicRecord): string | undefined {
  const { max_usd } = forge.setting(PULL_REQUESTS);
  return usd >= max_usd
    ? `Its revisions have cost $${usd.toFixed(2)}, and pull_requests.max_usd is ${max_usd}.`
    : undefined;
}

/** Says why an epic gets no more rounds, if it doesn't. */
export function describeLimit(forge: Forge, record: EpicRecord): string | undefined {
  const { max_rounds } = forge.setting(PULL_REQUESTS);
  if (record.rounds < max_rounds) return describeSpentBudget(forge, record);
  return `It has had ${counted(record.rounds, "revision")}, and pull_requests.max_rounds is ${max_rounds}.`;
}

export async function startRound(
  { forge, records }: Following,
  epic: Epic,
  { base, head }: Position,
  { kind, items, threads, findings, hasFailedCheck, additions = [], readNotes }: Feedback,
): Promise<void> {
  const notes = (await readNotes?.()) ?? {};
  const id = randomUUID().slice(0, 8);
  const question = records.read(epic).outcome?.question;
  // Saved first, so that a round which kills the run still counts.
  const { rounds, intake, commit } = await records.update(epic, (record) => ({
    outcome: undefined,
    rounds: record.rounds + 1,
    round: { id, kind, base, head, items, threads, hasFailedCheck },
  }));
  for (const note of additions)
    if (!records.read(epic).additions.some(({ text }) => text === forge.redact(note)))
      forge.request({ type: "epic_told", epic: epic.id, note, question });
  const work = { base, head, proven: commit };
  forge.request({ type: "revision_requested", epic: epic.id, spec: epic, intake, work, findings, notes });
  forge.emit({ type: "round_started", epic: epic.id, kind, notice: `revision ${rounds}, for ${REASONS[kind]}` });
}

/** Answers the open round if it has ended. One that nobody is working on any more is dropped, to be started again. */
export async function settleRound(context: Following, epic: Epic, pull: HostPullRequest, head: string): Promise<void> {
  const { forge, records, activity } = context;
  const { round, outcome } = records.read(epic);
  if (!round) return;
  const { id, result, threads, items } = round;
  const markHandled = ({ handled }: EpicRecord) => ({ handled: [...new Set([...handled, ...items])] });

  const isDelivered = result && (!result.commit || (await forge.repository.read.isAncestor(result.commit, head)));
  if (result && isDelivered) {
    await postOnce(context, pull, { name: `result ${id}`, text: describeResult(round, result), threads });
    await records.update(epic, (record) => ({ ...markHandled(record), round: undefined }));
    return;
  }
  if (activity.get(epic.id)?.startedBy || (round.stopped && !outcome)) return;
  if (!outcome || !hasRoundStopped(round, outcome, head)) {
    await records.update(epic, () => ({ round: undefined }));
  } else if (!round.stopped) {
    await postOnce(context, pull, { name: `stop ${id}`, text: describeStop(round, outcome), threads });
    await records.update(epic, (record) => ({ ...markHandled(record), round: { ...round, stopped: true } }));
  }
}
