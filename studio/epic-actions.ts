import { UsageError } from "forge-agent";
import type { Session } from "#internal";
import type { EpicState, PersonSource } from "#kernel";
import { digestReview, findHead, readEvidence } from "./evidence.js";
import { readEpicState } from "./overview.js";

/** What a person can do to an epic. */
export type Action = "approve" | "reject" | "unshelve" | "requeue" | "answer" | "tell" | "cancel";

const hasLanded = ({ state }: EpicState): boolean => ["done", "unverified", "absent"].includes(state);
const isShelved = ({ state }: EpicState): boolean => state.startsWith("shelved");

const wrongState = ({ id, state, message }: EpicState, what: string): string =>
  `${id} is ${state}, so it can't be ${what}. ${message ?? "See `forge status`."}`;

/** Each returns why its action can't be taken, or undefined if it can. */
const RULES: Record<Action, (epic: EpicState) => string | undefined> = {
  approve(epic) {
    const { id, state, commit, branch, branch_changed, message, advice } = epic;
    if (state !== "escalated") return wrongState(epic, "approved");
    if (!commit) return `${id} isn't waiting for approval. ${message} ${advice}`;
    return branch_changed && `${branch} was changed after Forge built it. ${advice}`;
  },
  reject: (epic) => (epic.state === "escalated" ? undefined : wrongState(epic, "rejected")),
  unshelve: (epic) => (isShelved(epic) ? undefined : wrongState(epic, "unshelved")),
  requeue: (epic) => (["done", "running"].includes(epic.state) ? wrongState(epic, "requeued") : undefined),
  answer: ({ id, state, question }) =>
    question ? undefined : `${id} is ${state}, and has no open question. See \`forge status\`.`,
  tell(epic) {
    const { id, state, question } = epic;
    if (hasLanded(epic)) return `${id} has landed. Add a new epic for what is left to do.`;
    if (state !== "escalated" || question) return undefined;
    return `${id} waits for you, so no worker would read a note. Use \`forge reject ${id} --note TEXT\`.`;
  },
  cancel: (epic) =>
    hasLanded(epic) || isShelved(epic) || epic.state === "removed" ? wrongState(epic, "cancelled") : undefined,
};

/** Returns why an action can't be taken on an epic, or undefined if it can. */
export function findRefusal(action: Action, epic: EpicState): string | undefined {
  // Every other action promises work that no engine would do.
  if (!epic.wanted && epic.state !== "done" && action !== "cancel")
    return `${epic.id} is no longer in the backlog. Put it back, and try again.`;
  return RULES[action](epic);
}

/** What a screen showed of an epic. Each field that is set must still hold when the decision arrives. */
export interface Shown {
  commit?: string;
  question?: string;
  /** From `digestReview`. */
  digest?: string;
}

/** Reads an epic's state. Throws if the action is refused, or the epic has changed since it was shown. */
async function requireAllowed(session: Session, action: Action, id: string, shown: Shown = {}): Promise<EpicState> {
  const epic = await readEpicState(session, id);
  const refusal = findRefusal(action, epic);
  if (refusal) throw new UsageError(refusal);
  if (shown.question !== undefined && shown.question !== epic.question)
    throw new UsageError(`${id} has another question now. Read it, and answer again.`);
  if (await hasChanged(session, epic, shown))
    throw new UsageError(`${id} has changed since you saw it. Review it again.`);
  return epic;
}

async function hasChanged(session: Session, epic: EpicState, { commit, digest }: Shown): Promise<boolean> {
  if (commit !== undefined && commit !== epic.commit) return true;
  if (digest === undefined) return false;
  const evidence = await readEvidence(session, epic);
  return digest !== digestReview(epic, evidence, await findHead(session, epic, evidence));
}

function requireText(text: string, what: string): string {
  if (!text.trim()) throw new UsageError(`The ${what} is empty.`);
  return text;
}

/** Approves the commit that is waiting for approval. */
export async function approveEpic(session: Session, source: PersonSource, id: string, shown?: Shown): Promise<void> {
  const { commit = "", findings = [] } = await requireAllowed(session, "approve", id, shown);
  session.request({ type: "epic_approved", epic: id, commit, findings }, source);
}

/** Sends a waiting epic back to a worker. An empty note is dropped. */
export async function rejectEpic(
  session: Session,
  source: PersonSource,
  id: string,
  note?: string,
  shown?: Shown,
): Promise<void> {
  await requireAllowed(session, "reject", id, shown);
  session.request({ type: "epic_rejected", epic: id, note: note || undefined }, source);
}

/** Queues an epic again from scratch. With `keep`, a shelved epic continues from its work so far. */
export async function requeueEpic(
  session: Session,
  source: PersonSource,
  id: string,
  { note, keep }: { note?: string; keep?: boolean } = {},
): Promise<void> {
  const { state, spec } = await requireAllowed(session, keep ? "unshelve" : "requeue", id);
  // The start that a dead engine left open needs its outcome first.
  if (state === "interrupted") await session.cancel(spec, source);
  session.request({ type: "epic_requeued", epic: id, note, keep, spec }, source);
}

/** Answers an epic's question. */
export async function answerEpic(
  session: Session,
  source: PersonSource,
  id: string,
  answer: string,
  shown?: Shown,
): Promise<void> {
  await requireAllowed(session, "answer", id, shown);
  session.request({ type: "epic_answered", epic: id, answer: requireText(answer, "answer") }, source);
}

/** Adds a note to the task of an epic that a worker may still work on. */
export async function tellEpic(session: Session, source: PersonSource, id: string, note: string): Promise<void> {
  await requireAllowed(session, "tell", id);
  session.request({ type: "epic_told", epic: id, note: requireText(note, "note") }, source);
}

/** Shelves an epic, and keeps its work on its branch. A running one stops within moments. */
export async function cancelEpic(session: Session, source: PersonSource, id: string): Promise<void> {
  const { spec } = await requireAllowed(session, "cancel", id);
  await session.cancel(spec, source);
}
