import { type EpicStatus, isSameWork, type PersonSource, type Session, UsageError } from "forge-agent";
import { stateOf, statusOf } from "./overview.js";

function expectState(session: Session, id: string, states: readonly EpicStatus["state"][], what: string): EpicStatus {
  const row = statusOf(session, id);
  if (!states.includes(row.state))
    throw new UsageError(`${id} is ${row.state}, so it can't be ${what}. See \`forge status\`.`);
  return row;
}

/** `seen`: the commit that the person was shown, where a screen may be stale. */
function expectUnchanged(id: string, { outcome }: EpicStatus, seen?: string): void {
  if (seen !== undefined && seen !== outcome?.commit)
    throw new UsageError(`${id} has changed since you saw it. Read it again.`);
}

/** Approves the commit that an epic waits with. */
export function approveEpic(session: Session, source: PersonSource, id: string, seen?: string): void {
  const row = expectState(session, id, ["escalated"], "approved");
  const { outcome } = row;
  if (!outcome?.commit) throw new UsageError(`${id} doesn't wait for approval. ${outcome?.message} ${outcome?.advice}`);
  expectUnchanged(id, row, seen);
  const listed = session.backlog().find((epic) => epic.id === id) ?? (row.requested ? row.spec : undefined);
  if (!listed || !isSameWork(listed, row.spec))
    throw new UsageError(`The backlog no longer asks for ${id} as it was built. Put it back as it was, or run again.`);
  session.request(
    { type: "epic_approved", epic: id, commit: outcome.commit, findings: outcome.findings ?? [] },
    source,
  );
}

export function rejectEpic(session: Session, source: PersonSource, id: string, note?: string): void {
  expectState(session, id, ["escalated"], "rejected");
  session.request({ type: "epic_rejected", epic: id, note }, source);
}

/** Rejects from a screen, where an empty note is none. */
export function rejectSeen(session: Session, source: PersonSource, id: string, seen: string, note?: string): void {
  expectUnchanged(id, statusOf(session, id), seen);
  rejectEpic(session, source, id, note || undefined);
}

/** A fresh start, or with `keep`, new attempts on the work of a shelved epic. */
export async function requeueEpic(
  session: Session,
  source: PersonSource,
  id: string,
  { note, keep }: { note?: string; keep?: boolean } = {},
): Promise<void> {
  const { state, spec } = await stateOf(session, id);
  const isRefused = keep ? !state.startsWith("shelved") : ["done", "running", "interrupted"].includes(state);
  if (isRefused)
    throw new UsageError(`${id} is ${state}, so it can't be ${keep ? "unshelved" : "requeued"}. See \`forge status\`.`);
  session.request({ type: "epic_requeued", epic: id, note, keep, spec }, source);
}
