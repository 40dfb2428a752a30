import { stat } from "node:fs/promises";
import { findYaml } from "#config";
import type { Session } from "#internal";
import { digest } from "#kernel";

export type Pulse = Awaited<ReturnType<typeof readPulse>>;

/** Reads just enough to tell whether the page is out of date. Git and the backlog change without an event. */
export async function readPulse(session: Session, hasToken: boolean) {
  const { journal, repository } = session.forge;
  const [refs, backlog] = await Promise.all([
    repository.git(["for-each-ref", "--format=%(HEAD) %(refname) %(objectname)", "refs/heads", "refs/notes"]),
    stat(findYaml(session.project.backlogFile)).catch(() => undefined),
  ]);
  return {
    seq: journal.lastSeq,
    engine: session.engine() ?? null,
    stamp: digest([refs, backlog?.mtimeMs, backlog?.size]),
    authorized: hasToken,
  };
}
