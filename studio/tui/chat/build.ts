import { setTimeout as sleep } from "node:timers/promises";
import type { Epic } from "forge-agent";
import type { Session } from "#internal";
import { EPICS_VIEW, type EpicStatus } from "#kernel";
import { awaitsUser } from "../board.js";

const POLL_MS = 200;

/** Builds one epic and waits for its outcome, through any question or approval. Uses the running engine if there is one. */
export async function build(session: Session, epic: Epic, signal: AbortSignal): Promise<EpicStatus | undefined> {
  const statuses = session.forge.view(EPICS_VIEW);
  const run = (queue: Epic[]) => session.run({ once: true, only: [epic.id], queue, source: "tui", signal });
  if (session.engine()) session.request({ type: "epic_queued", spec: epic }, "tui");
  else await run([epic]);
  for (;;) {
    const status = statuses.get(epic.id);
    const isDue = status?.state === "queued" || status?.state === "running";
    if (signal.aborted || !(isDue || awaitsUser(status?.outcome))) return status;
    if (!isDue || session.engine()) await sleep(POLL_MS);
    else if (!(await run([])).outcomes[epic.id]) return statuses.get(epic.id);
  }
}
