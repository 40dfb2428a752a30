import { UsageError } from "forge-agent";
import { isSameWork, type PersonSource, type Session } from "#internal";
import type { EpicStatus } from "#kernel";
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
