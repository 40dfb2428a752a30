import { setMaxListeners } from "node:events";
import type { Engine, RunRequest, RunResult } from "../contracts/engine.js";
import { messageOf, UsageError } from "../errors.js";
import type { Host } from "../host/host.js";
import type { Locks } from "../journal/locks.js";
import { createQueue } from "../process/deadline.js";
import type { Stop } from "../schema/events.js";
import type { EpicState } from "../state/epic-state.js";
import { runEpic } from "./epic.js";
import { EpicList } from "./epic-list.js";
import type { RunContext } from "./epic-run.js";
import { LEASE } from "./epic-states.js";
import { watchJournal } from "./watch.js";

/** Returns the branch that epics land on. Throws a `UsageError` if there is none. */
export async function resolveTarget({ repository, config }: Pick<Host, "repository" | "config">): Promise<string> {
  const branch =
    config.project.target ??
    (await repository.gitOrUndefined(["symbolic-ref", "--quiet", "HEAD"]))?.replace("refs/heads/", "");
  if (branch && (await repository.read.resolveCommit(`refs/heads/${branch}`))) return branch;
  // Throws the better message in a repository with no commit.
  await repository.resolve("HEAD");
  throw new UsageError(
    branch
      ? `project.target is "${branch}", and there is no such branch. Make it, or name another.`
      : "HEAD is detached, so there is no branch to land on. Check one out, or set project.target.",
  );
}

/** Takes the repository's lease, and runs the epics that the scheduler starts. */
export async function runEngine(host: Host, request: RunRequest): Promise<RunResult> {
  setMaxListeners(0);
  const target = await resolveTarget(host);
  const epics = new EpicList(host, target);
  const releases: (() => void)[] = [];
  try {
    releases.push(takeLease(host.journal.locks, LEASE));
    // Each linked worktree of a clone has a journal of its own, and they share the cache.
    releases.push(takeLease(host.cache.locks, `${LEASE} ${target}`));
    const isolation = await host.use(`isolation.${host.config.isolation}`);
    for (const { run } of host.listeners.start) await run({ target, only: request.only, signal: request.signal });
    await host.repository.useFastestReader();
    await (await host.use("workspace")).cleanUp();
    await epics.requeueForeignLandings();
    const retryPolicy = await host.use("retry-policy");

    host.record({ type: "run_started", target, isolation: isolation.name, worker: host.config.worker_runtime });
    for (const spec of request.queue ?? []) host.request({ type: "epic_queued", spec }, request.source ?? "cli");
    const result = await runScheduler({ host, target, retryPolicy }, epics, request);
    host.record({ type: "run_finished", ok: result.ok, reason: result.reason });
    return result;
  } finally {
    for (const release of releases.reverse()) release();
  }
}

function takeLease(locks: Locks, name: string): () => void {
  const release = locks.tryTake(name);
  if (release) return release;
  throw new UsageError(
    `Another Forge engine (process ${locks.holder(name)}) is running in this repository. Wait for it, or stop it.`,
  );
}

/** The result is made from the outcomes that the kernel wrote, and not from anything that the scheduler says. */
async function runScheduler(
  { host, target, retryPolicy }: Pick<RunContext, "host" | "target" | "retryPolicy">,
  epics: EpicList,
  request: RunRequest,
): Promise<RunResult> {
  const { signal, maxEpicRetries } = request;
  const watcher = watchJournal(host);
  const context = { host, target, retryPolicy, maxEpicRetries, landingQueue: createQueue(1) };
  const outcomes: RunResult["outcomes"] = {};

  const engine: Engine = {
    target,
    request,
    listEpics: () => epics.read(signal),
    async select(ready) {
      const ordered = await host.dispatcher.waterfall("select", ready, { signal });
      return ordered.map(({ id }) => id);
    },
    async runEpic(id, { stackBase, waitUntilResumed }) {
      const { spec, state } = epics.get(id);
      const ended = await runEpic({ ...context, waitUntilResumed }, spec, {
        signal,
        stackBase,
        resumed: state === "running",
      });
      outcomes[id] = ended.outcome.kind;
      return ended;
    },
    async abandon(id, reason) {
      await abandonEpic(context, epics.get(id), reason);
      outcomes[id] = "abandoned_pending";
    },
  };

  let reason: string | undefined;
  try {
    await epics.abandonOutdated(signal);
    const schedule = await host.use("scheduler");
    reason = await schedule(engine);
  } catch (error) {
    if (!signal.aborted) reason = messageOf(error);
  } finally {
    watcher.stop();
  }
  if (host.project.env.FORGE_STRICT_OUTCOMES === "1" && watcher.violations.size > 0)
    reason ??= `FORGE_STRICT_OUTCOMES is set, and the run saw ${[...watcher.violations].join(", ")}.`;
  const ok = reason === undefined && Object.values(outcomes).every((kind) => kind === "done");
  return { ok, outcomes, reason };
}

async function abandonEpic(
  { host, target }: Pick<RunContext, "host" | "target">,
  { id, spec, state }: EpicState,
  reason: Pick<Stop, "cause" | "message" | "advice">,
): Promise<void> {
  // Every outcome follows a start.
  if (state !== "running") {
    const base = (await host.repository.read.resolveCommit(`refs/heads/${target}`)) ?? "";
    host.record({ type: "epic_started", epic: id, spec, target, base });
  }
  host.record({ ...reason, type: "epic_outcome", epic: id, kind: "abandoned_pending" });
}
