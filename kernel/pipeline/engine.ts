import { setMaxListeners } from "node:events";
import type { RunRequest, RunResult } from "../contracts/engine.js";
import { UsageError } from "../errors.js";
import type { Host } from "../host/host.js";
import type { Locks } from "../journal/locks.js";
import { cleanUpSites } from "../workspace/site.js";
import { EpicQueue } from "./epic-queue.js";
import { LEASE } from "./epic-states.js";
import { Scheduler } from "./scheduler.js";

export async function resolveTarget({ repository, config }: Host): Promise<string> {
  const branch =
    config.project.target ??
    (await repository.gitOrUndefined(["symbolic-ref", "--quiet", "HEAD"]))?.replace("refs/heads/", "");
  if (branch && (await repository.read.resolveCommit(`refs/heads/${branch}`))) return branch;
  await repository.resolve("HEAD");
  throw new UsageError(
    branch
      ? `project.target is "${branch}", and there is no such branch. Make it, or name another.`
      : "HEAD is detached, so there is no branch to land on. Check one out, or set project.target.",
  );
}

function takeLease(locks: Locks, name: string): () => void {
  const release = locks.tryTake(name);
  if (release) return release;
  throw new UsageError(
    `Another Forge engine (process ${locks.holder(name)}) is at work in this repository. Wait for it, or stop it.`,
  );
}

/** Works the backlog under the repository's lease. */
export async function runEngine(host: Host, request: RunRequest): Promise<RunResult> {
  setMaxListeners(0);
  const target = await resolveTarget(host);
  const queue = new EpicQueue(host, target);
  const releases: (() => void)[] = [];
  try {
    releases.push(takeLease(host.journal.locks, LEASE));
    // Each linked worktree of a clone has a journal of its own, and they share the cache.
    releases.push(takeLease(host.cache.locks, `${LEASE} ${target}`));
    const isolation = await host.use(`isolation.${host.config.isolation}`);
    for (const { run } of host.listeners.start) await run({ target, signal: request.signal });
    await host.repository.useFastestReader();
    await cleanUpSites(host);
    await queue.forgetForeignLandings();
    host.record({ type: "run_started", target, isolation: isolation.name, worker: host.config.worker_runtime });
    for (const spec of request.queue ?? []) host.request({ type: "epic_queued", spec }, request.source ?? "cli");
    const result = await new Scheduler(host, queue, target, request).run();
    host.record({ type: "run_finished", ok: result.ok, reason: result.reason });
    return result;
  } finally {
    for (const release of releases.reverse()) release();
  }
}
