import type { Host } from "../host/host.js";
import { type Epic, isSameWork } from "../schema/epic.js";
import { isEvent } from "../schema/events.js";
import { cancelledOutcome, EPICS_VIEW } from "../state/view.js";
import { unfinishedRef } from "./attempt.js";
import { moveBranch } from "./branch.js";
import { LEASE } from "./epic-states.js";
import { advance, NO_PROGRESS } from "./progress.js";
import { commitWorkSoFar } from "./resume.js";

/** Cancels an epic. An engine that is running it stops it. Otherwise its work is put on its branch here. */
export async function cancelEpic(host: Host, spec: Epic, source: string): Promise<void> {
  const { journal, repository } = host;
  const epic = spec.id;
  const isOpen = () => host.view(EPICS_VIEW).get(epic)?.state === "running";
  if (isOpen() && journal.locks.holder(LEASE) !== undefined)
    return host.request({ type: "epic_cancelled", epic, spec }, source);

  if (isOpen()) await recordKilledWorkers(host, epic);
  const { plan, spec: built } = [...journal.events({ epic })].reduce(advance, NO_PROGRESS);
  const work = plan && built && isSameWork(built, spec) && (await commitWorkSoFar(repository, epic, plan));
  const branch = work ? await moveBranch(repository, epic, work) : undefined;
  host.request({ type: "epic_cancelled", epic, spec, branch }, source);

  // An engine that died left the epic without an outcome, and only the holder of the lease may write one.
  const release = isOpen() && journal.locks.tryTake(LEASE);
  if (!release) return;
  try {
    if (isOpen()) host.record({ type: "epic_outcome", epic, ...cancelledOutcome(epic), branch });
  } finally {
    release();
  }
}

/** Saves and records the files of the workers that were running when the engine died. */
async function recordKilledWorkers(host: Host, epic: string): Promise<void> {
  await (await host.use("workspace")).cleanUp();
  const events = [...host.journal.events({ epic })];
  const starts = events.filter((event) => isEvent(event, "attempt_started"));
  for (const { subtask, attempt } of new Map(starts.map((start) => [start.subtask, start])).values()) {
    const { id } = attempt;
    const commit = await host.repository.read.resolveCommit(unfinishedRef(epic, id));
    if (commit && !events.some((event) => event.id === id))
      host.record({ type: "attempt_interrupted", epic, subtask, id, commit });
  }
}
