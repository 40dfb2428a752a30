import { setMaxListeners } from "node:events";
import { messageOf, UsageError } from "../errors.js";
import type { Host } from "../host/host.js";
import { createQueue } from "../process/deadline.js";
import type { Epic } from "../schema/epic.js";
import type { OutcomeKind } from "../schema/events.js";
import { sweepSites } from "../site/site.js";
import { Agenda, type Due } from "./agenda.js";
import { takeUp } from "./epic.js";
import type { Shift } from "./epic-run.js";
import { isSameWork } from "./progress.js";
import { POLL_MS, watch } from "./watch.js";

export interface RunRequest {
  /** Stop when nothing more can be done, and don't wait for more. */
  once?: boolean;
  /** Take up no epic but these. */
  only?: readonly string[];
  /** Epics to queue once the start has succeeded. */
  queue?: readonly Epic[];
  maxTasks?: number;
  maxEpicRetries?: number;
  /** Aborting ends each epic at work as `abandoned_pending`, or as the reason says where it is an `EpicStopped`. */
  signal: AbortSignal;
}

export interface RunResult {
  /** Every epic that was taken up ended `done`. */
  ok: boolean;
  outcomes: Record<string, OutcomeKind>;
  /** Why the run ended early, or fails though its epics are done. */
  reason?: string;
}

export const LEASE = "engine";

export async function targetOf({ repository, config }: Host): Promise<string> {
  const branch =
    config.project.target ?? (await repository.ask(["symbolic-ref", "--quiet", "HEAD"]))?.replace("refs/heads/", "");
  if (branch && (await repository.read.commitOf(`refs/heads/${branch}`))) return branch;
  await repository.resolve("HEAD");
  throw new UsageError(
    branch
      ? `project.target is "${branch}", and there is no such branch. Make it, or name another.`
      : "HEAD is detached, so there is no branch to land on. Check one out, or set project.target.",
  );
}

/** Works the backlog under the repository's lease. */
export async function runEngine(host: Host, request: RunRequest): Promise<RunResult> {
  setMaxListeners(0);
  const target = await targetOf(host);
  const agenda = new Agenda(host, target);
  const release = host.journal.locks.tryTake(LEASE);
  if (!release)
    throw new UsageError(
      `Another Forge engine (process ${host.journal.locks.holder(LEASE)}) is at work in this repository. Wait for it, or stop it.`,
    );
  try {
    const isolation = await host.use(`isolation.${host.config.isolation}`);
    for (const { run } of host.listeners.start) await run({ target, signal: request.signal });
    await host.repository.useFastestReader();
    await sweepSites(host);
    await agenda.forgetForeignLandings();
    host.record({ type: "run_started", target, isolation: isolation.name, worker: host.config.worker_runtime });
    for (const spec of request.queue ?? []) host.record({ type: "epic_queued", epic: spec.id, spec });
    const result = await workThrough(host, agenda, target, request);
    host.record({ type: "run_finished", ok: result.ok, reason: result.reason });
    return result;
  } finally {
    release();
  }
}

async function workThrough(host: Host, agenda: Agenda, target: string, request: RunRequest): Promise<RunResult> {
  const { once, only, maxTasks = Infinity, maxEpicRetries, signal } = request;
  const watched = watch(host);
  const shift: Shift = { host, target, maxEpicRetries, landings: createQueue(1), unpaused: watched.unpaused };
  const outcomes: Record<string, OutcomeKind> = {};
  const running = new Map<string, Promise<unknown>>();
  let [taken, reason] = [0, undefined as string | undefined];
  let wake = () => {};
  const due = async () =>
    (await agenda.due()).filter(({ epic }) => !running.has(epic.id) && (only?.includes(epic.id) ?? true));
  const close = (epic: string, cause: string, message: string, advice: string) =>
    host.record({ type: "epic_outcome", epic, kind: "abandoned_pending", cause, message, advice });

  // An epic that a dead run left open, and that the backlog no longer asks for in that form, gets its one outcome here.
  const listed = await agenda.due();
  for (const [id, { state, spec }] of agenda.statuses.entries())
    if (state === "running" && !listed.some(({ epic }) => epic.id === id && isSameWork(epic, spec)))
      close(
        id,
        "backlog.changed",
        "The run died, and the backlog has changed since.",
        "Nothing: the backlog as it now stands is worked.",
      );

  const start = (next: Due) => {
    const { epic } = next;
    taken++;
    const work = takeUp(shift, epic, {
      signal,
      resumed: agenda.statuses.get(epic.id)?.state === "running",
      footing: agenda.footingFor(next),
    })
      .then(async ({ outcome, endsRun }) => {
        outcomes[epic.id] = outcome.kind;
        if (endsRun) reason ??= outcome.message;
        await agenda.ended(epic.id);
      })
      .catch((error: unknown) => {
        reason ??= messageOf(error);
      })
      .finally(() => {
        running.delete(epic.id);
        wake();
      });
    running.set(epic.id, work);
  };
  try {
    while (!signal.aborted && reason === undefined && taken < maxTasks) {
      const hasRoom = running.size < host.config.concurrency.max_epics && !watched.isPaused();
      const wasIdle = running.size === 0;
      const ready = hasRoom ? (await due()).filter((one) => one.lacks.length === 0 || agenda.footingFor(one)) : [];
      const chosen =
        ready.length > 0
          ? await host.dispatcher.waterfall(
              "select",
              ready.map(({ epic }) => epic),
              { signal },
            )
          : [];
      // A tap orders the epics, and can't rewrite them.
      const next = chosen.map(({ id }) => ready.find(({ epic }) => epic.id === id)).find(Boolean);
      if (next) start(next);
      else if (once && wasIdle && hasRoom) break;
      else
        await new Promise<void>((resolve) => {
          wake = resolve;
          setTimeout(resolve, POLL_MS);
        });
    }
  } catch (error) {
    if (!signal.aborted) reason = messageOf(error);
  }
  await Promise.all(running.values());
  watched.end();

  for (const { epic, lacks } of once && !signal.aborted && reason === undefined && taken < maxTasks
    ? await due()
    : []) {
    if (lacks.length === 0 || agenda.hasEnded(epic.id)) continue;
    const base = (await host.repository.read.commitOf(`refs/heads/${target}`)) ?? "";
    if (agenda.statuses.get(epic.id)?.state !== "running")
      host.record({ type: "epic_started", epic: epic.id, spec: epic, target, base });
    close(
      epic.id,
      "dependency.not_done",
      `It depends on ${lacks.join(", ")}, which is not done.`,
      `See to ${lacks.join(", ")}, and run again.`,
    );
    outcomes[epic.id] = "abandoned_pending";
  }
  if (host.project.env.FORGE_STRICT_OUTCOMES === "1" && watched.broken.size > 0)
    reason ??= `FORGE_STRICT_OUTCOMES is set, and the run saw ${[...watched.broken].join(", ")}.`;
  return { ok: reason === undefined && Object.values(outcomes).every((kind) => kind === "done"), outcomes, reason };
}
