import { UsageError } from "forge-agent";
import { isSameWork, type PersonSource, type Session } from "#internal";
import type { EpicState, EpicStatus } from "#kernel";
import { readEpicState, readEpicStatus } from "./overview.js";

function requireState(session: Session, id: string, states: readonly EpicStatus["state"][], what: string): EpicStatus {
  const row = readEpicStatus(session, id);
  if (!states.includes(row.state))
    throw new UsageError(`${id} is ${row.state}, so it can't be ${what}. See \`forge status\`.`);
  return row;
}

/** Throws if the epic has changed since the screen showed `shownCommit`. */
function requireUnchanged(id: string, { outcome }: EpicStatus, shownCommit?: string): void {
  if (shownCommit !== undefined && shownCommit !== outcome?.commit)
    throw new UsageError(`${id} has changed since you saw it. Review it again.`);
}

/** Approves the commit that is waiting for approval. */
export function approveEpic(session: Session, source: PersonSource, id: string, shownCommit?: string): void {
  const row = requireState(session, id, ["escalated"], "approved");
  const { outcome } = row;
  if (!outcome?.commit)
    throw new UsageError(`${id} isn't waiting for approval. ${outcome?.message} ${outcome?.advice}`);
  requireUnchanged(id, row, shownCommit);
  const listed = session.backlog().find((epic) => epic.id === id) ?? (row.requested ? row.spec : undefined);
  if (!listed || !isSameWork(listed, row.spec))
    throw new UsageError(
      `${id} was edited or removed in the backlog after it was built. Restore it, or run \`forge run\` to build the new version.`,
    );
  session.request(
    { type: "epic_approved", epic: id, commit: outcome.commit, findings: outcome.findings ?? [] },
    source,
  );
}

export function rejectEpic(session: Session, source: PersonSource, id: string, note?: string): void {
  requireState(session, id, ["escalated"], "rejected");
  session.request({ type: "epic_rejected", epic: id, note }, source);
}

/** Rejects an epic from the dashboard or the terminal UI. An empty note is dropped. */
export function rejectShownCommit(
  session: Session,
  source: PersonSource,
  id: string,
  shownCommit: string,
  note?: string,
): void {
  requireUnchanged(id, readEpicStatus(session, id), shownCommit);
  rejectEpic(session, source, id, note || undefined);
}

/** Queues an epic again from scratch. With `keep`, a shelved epic continues from its work so far. */
export async function requeueEpic(
  session: Session,
  source: PersonSource,
  id: string,
  { note, keep }: { note?: string; keep?: boolean } = {},
): Promise<void> {
  const { state, spec } = await readEpicState(session, id);
  const isRefused = keep ? !state.startsWith("shelved") : ["done", "running", "interrupted"].includes(state);
  if (isRefused)
    throw new UsageError(`${id} is ${state}, so it can't be ${keep ? "unshelved" : "requeued"}. See \`forge status\`.`);
  session.request({ type: "epic_requeued", epic: id, note, keep, spec }, source);
}

function requireText(text: string, what: string): string {
  if (!text.trim()) throw new UsageError(`The ${what} is empty.`);
  return text;
}

/** Answers an epic's question. Throws if that is no longer `shownQuestion`. */
export async function answerEpic(
  session: Session,
  source: PersonSource,
  id: string,
  answer: string,
  shownQuestion?: string,
): Promise<void> {
  const { state, question, wanted } = await readEpicState(session, id);
  if (!question) throw new UsageError(`${id} is ${state}, and has no open question. See \`forge status\`.`);
  if (shownQuestion !== undefined && shownQuestion !== question)
    throw new UsageError(`${id} has another question now. Read it, and answer again.`);
  if (!wanted) throw new UsageError(`${id} is no longer in the backlog. Restore it, and answer again.`);
  session.request({ type: "epic_answered", epic: id, answer: requireText(answer, "answer") }, source);
}

const LANDED_STATES: readonly EpicState["state"][] = ["done", "unverified", "absent"];

/** Adds a note to the task of an epic that a worker may still work on. */
export async function tellEpic(session: Session, source: PersonSource, id: string, note: string): Promise<void> {
  const { state, question } = await readEpicState(session, id);
  if (LANDED_STATES.includes(state)) throw new UsageError(`${id} has landed. Add a new epic for what is left to do.`);
  if (state === "escalated" && !question)
    throw new UsageError(
      `${id} waits for you, so no worker would read a note. Use \`forge reject ${id} --note TEXT\`.`,
    );
  session.request({ type: "epic_told", epic: id, note: requireText(note, "note") }, source);
}

/** Shelves an epic, and keeps its work on its branch. A running one stops within moments. */
export async function cancelEpic(session: Session, source: PersonSource, id: string): Promise<void> {
  const { state, spec } = await readEpicState(session, id);
  if (LANDED_STATES.includes(state) || state.startsWith("shelved"))
    throw new UsageError(`${id} is ${state}, so it can't be cancelled. See \`forge status\`.`);
  await session.cancel(spec, source);
}
