import type { Epic, Stop } from "forge-agent";
import type { HostPullRequest } from "forge-agent/api";
import { EPIC_TRAILER, readReceipt } from "#kernel";
import { markdownLine } from "#shared";
import { type Following, readTargetHistory, readTip } from "../follow/context.js";
import { CLOSED, isEdited, isRoundWaiting, isSettled, isUnfinished } from "../follow/record.js";
import { branchOf } from "../remote.js";
import { postOnce } from "./answer.js";
import { withReceipt } from "./body.js";
import { findFeedback, type Position } from "./feedback.js";
import { describeLimit, settleRound, startRound } from "./rounds.js";
import { unsealHeldOut } from "./sealed-tests.js";

/** Returns the epic's pull request, in any state, and notes it in the record. */
export async function findPull(context: Following, epic: Epic): Promise<HostPullRequest | undefined> {
  const { host, records, target } = context;
  const record = records.read(epic);
  const pull = await host.findPull(branchOf(epic.id), target);
  // One that was merged before this work was pushed is of an earlier task with the same id.
  const isOver = pull?.state === "merged" ? !record.pull && pull.head !== record.commit : false;
  if (!pull || isOver) return undefined;
  if (pull.number === record.superseded) {
    if (pull.state !== "open") return undefined;
    // A branch can have only one open pull request, so the new work will go there. What it holds now is not that work.
    if (!record.commit) return pull;
  }
  // Without a record, only its trailer shows that Forge opened it.
  if (!record.commit && !pull.body.includes(`${EPIC_TRAILER}: ${epic.id}`)) return undefined;
  const { number, url, head } = pull;
  await records.update(epic, ({ commit = head }) => ({ pull: { number, url }, commit, superseded: undefined }));
  return pull;
}

/** Takes the next step that an epic's pull request calls for, if any. */
export async function followPull(context: Following, epic: Epic): Promise<void> {
  const { forge, records, remote, activity, statuses } = context;
  const { id } = epic;
  const head = remote.tipOf(id);
  const { commit, outcome } = records.read(epic);
  if (!commit && !head) return;
  if (outcome?.kind === "done" && (await isKnownAsLanded(context, epic))) return;
  const isRunning = () => statuses.get(id)?.state === "running";
  const pull = await findPull(context, epic);
  if (pull && pull.state !== "open") return isRunning() ? undefined : closeOffer(context, epic, pull);
  if (!head) return activity.get(id)?.startedBy ? undefined : forgetPush(context, epic, pull);

  if (pull) await showReceipt(context, epic, pull, head);
  if (pull) await settleRound(context, epic, pull, head);
  const record = records.read(epic);
  if (activity.get(id)?.startedBy || isEdited(record, epic) || !record.commit) return;

  const tip = await readTip(context);
  const position = { head, tip, base: await forge.repository.git(["merge-base", head, tip]) };
  if (!pull || record.outcome?.cause === CLOSED) return offerAgain(context, epic, position);
  if (await targetHoldsWork(context, position)) return closeOffer(context, epic, pull);
  // The host may not have seen the last push yet, and a person may have cancelled the epic.
  if (pull.head !== head || record.outcome?.cause === "epic.cancelled") return;
  await reviseIfNeeded(context, epic, pull, position);
}

/** A squash may have dropped the trailer. A fresh clone must then look for the work itself. */
async function isKnownAsLanded(context: Following, { id }: Epic): Promise<boolean> {
  if (context.statuses.get(id)?.outcome) return true;
  const { landed, reverted } = await readTargetHistory(context);
  return landed.has(id) || reverted.has(id);
}

async function reviseIfNeeded(
  context: Following,
  epic: Epic,
  pull: HostPullRequest,
  position: Position,
): Promise<void> {
  const { forge, records, notify } = context;
  const record = records.read(epic);
  const feedback = await findFeedback(context, epic, pull, position);
  // A new round would discard the work that waits, so only a person may start one.
  if (feedback?.kind !== "comments" && isRoundWaiting(record, position.head)) return;
  // A person may have sent the epic back meanwhile.
  if (!feedback || context.activity.get(epic.id)?.startedBy) return;
  const limit = describeLimit(forge, record);
  if (!limit) return startRound(context, epic, position, feedback);
  const text = `Forge makes no more revisions of this pull request. ${markdownLine(limit)}`;
  if (record.rounds > 0) await postOnce(context, pull, { name: `limit ${record.rounds}`, text, threads: [""] });
  notify(epic.id, `not revised. ${limit} Raise that limit to continue.`);
}

/** Keeps the receipt of Forge's last push in the pull request's body. */
async function showReceipt(context: Following, epic: Epic, pull: HostPullRequest, head: string): Promise<void> {
  const { forge, host, records } = context;
  const { commit } = records.read(epic);
  const isPushed = commit && (await forge.repository.read.isAncestor(commit, head));
  const receipt = isPushed ? await readReceipt(forge.repository, commit) : undefined;
  const current = pull.body.replaceAll("\r\n", "\n");
  const body = receipt && withReceipt(current, receipt);
  if (body && body !== current) await host.editPull(pull.number, body);
}

/** A run was killed before its push, so the work is lost with its clone. */
async function forgetPush({ records }: Following, epic: Epic, pull?: HostPullRequest): Promise<void> {
  if (!pull && !records.read(epic).pull) await records.update(epic, () => ({ commit: undefined }));
}

/** Has pushed work proven again, with no worker: a run ended before it opened the pull request, or someone reopened it. */
async function offerAgain({ forge, records }: Following, epic: Epic, { base, head }: Position): Promise<void> {
  const record = records.read(epic);
  const { outcome, intake, commit } = record;
  if (!isUnfinished(record) && outcome?.cause !== CLOSED) return;
  const work = { base, head, proven: commit };
  forge.request({ type: "revision_requested", epic: epic.id, spec: epic, intake, work, findings: [], notes: {} });
}

/** Someone may have put the work on the target by hand. */
async function targetHoldsWork({ forge: { repository } }: Following, { base, head, tip }: Position): Promise<boolean> {
  if (base === head) return false;
  const { tree, conflicts } = await repository.combine(base, head, tip);
  return conflicts.length === 0 && tree === (await repository.read.resolveTree(tip));
}

/** Has the kernel look for the work on the target, since only git can show that an epic is done. */
async function closeOffer(context: Following, epic: Epic, pull: HostPullRequest): Promise<void> {
  const { forge, records, remote, activity, target, notify } = context;
  const record = records.read(epic);
  const { intake, commit, sealed } = record;
  const otherwise = describeEnd(epic, pull, target);
  const isQueued = activity.get(epic.id)?.startedBy === "offer_closed";
  if (isQueued || isSettled(record, epic, otherwise.cause)) return;
  if (!(await remote.pull(target)))
    return notify(epic.id, `${pull.url} has ended, but ${target} has diverged from the remote's.`);
  await unsealHeldOut(context, sealed);
  const work = await findOfferedWork(context, pull, commit);
  forge.request({ type: "offer_closed", epic: epic.id, spec: epic, intake, work, otherwise });
}

async function findOfferedWork({ forge, remote, target }: Following, pull: HostPullRequest, pushed = pull.head) {
  const { repository } = forge;
  // Unless it was merged, what people made of the branch isn't the epic's work.
  const head = pull.state === "closed" ? pushed : pull.head;
  if (!(await remote.obtain(head))) return undefined;
  // The record names a commit before it is pushed, and that push may have failed.
  const proven = (await readReceipt(repository, head)) ? head : pushed;
  const receipt = await readReceipt(repository, proven);
  const fork = await repository.gitOrUndefined(["merge-base", head, `refs/heads/${target}`]);
  // After a merge commit, the target holds the branch itself.
  const base = fork === head ? receipt?.base : fork;
  return base ? { base, head, proven } : undefined;
}

function describeEnd({ id }: Epic, { state, url }: HostPullRequest, target: string): Stop {
  if (state === "closed")
    return {
      kind: "shelved",
      cause: CLOSED,
      message: `${url} was closed without a merge.`,
      advice: `Reopen it, or run \`forge requeue ${id}\` for a new one.`,
      url,
    };
  const message = `${url} was merged, but no commit of ${target} holds all its work.`;
  return { kind: "escalated", cause: "target.work_missing", message, url };
}
