import { type Epic, isEvent, type JournalEvent, type Repository, Subtask, UsageError } from "forge-agent";
import type { Session } from "#internal";
import { Demands, WorkerOutput } from "#kernel";
import { runEpic } from "../eval/run-epic.js";

export const MODES = ["loop", "worker"] as const;
export type Mode = (typeof MODES)[number];

/** The agent's result for one task. */
export interface Solution {
  /** The commit that it delivered: the worker's, or the one that landed or awaits approval. */
  delivered?: string;
  /** Its latest commit, even if that was rejected. */
  attempted?: string;
  /** The worker's claim, or the epic's outcome. */
  said: string;
  /** Why it gave no work, or didn't say `done`. */
  why?: string;
  /** False claims of workers that the loop refused. */
  caught: number;
}

/** Throws where the machine or a provider failed, so that nothing was measured. */
export const solve = (mode: Mode, session: Session, epic: Epic, base: string, signal: AbortSignal) =>
  mode === "loop" ? solveWithLoop(session, epic, signal) : solveWithWorker(session, epic, base, signal);

async function solveWithLoop(session: Session, epic: Epic, signal: AbortSignal): Promise<Solution> {
  const { outcome, events, isAgentError } = await runEpic(session, epic, signal);
  const { kind, message, commit } = outcome;
  if (kind === "error" && !isAgentError) throw new Error(message);
  return {
    delivered: kind === "done" || kind === "escalated" ? commit : undefined,
    attempted: await combineLatestWork(session.forge.repository, events),
    said: kind,
    caught: events.filter(({ type }) => type === "completion_mismatch").length,
    why: kind === "done" ? undefined : message,
  };
}

/** The last attempt, with the work of the subtasks that ran beside it and that no proof refused. */
async function combineLatestWork(repository: Repository, all: JournalEvent[]): Promise<string | undefined> {
  const last = all.findLast((event) => isEvent(event, "attempt_built"));
  if (!last) return undefined;
  // Once the subtasks have been combined, an attempt holds them all.
  const events = all.slice(all.findLastIndex(({ type }) => type === "plan_dropped" || type === "merge_baseline") + 1);
  const finished = events.filter((event) => isEvent(event, "attempt_finished"));
  const started = events.filter((event) => isEvent(event, "attempt_started"));
  let work = last.built.commit;
  for (const { id, subtask, verdict, result } of new Map(finished.map((event) => [event.subtask, event])).values()) {
    const base = started.find(({ attempt }) => attempt.id === id)?.attempt.base;
    if (!base || subtask === last.subtask || verdict === "fail") continue;
    const { tree, conflicts } = await repository.combine(base, result.commit, work);
    if (conflicts.length === 0) work = await repository.commit(tree, [work], "Combine");
  }
  return work;
}

async function solveWithWorker(
  { forge, tryStart }: Session,
  epic: Epic,
  base: string,
  signal: AbortSignal,
): Promise<Solution> {
  const [refusal] = await tryStart(signal);
  if (refusal) throw new UsageError(refusal.message);
  const { max_lines, max_files } = forge.config.quality_gates;
  const size = { max_lines, max_files };
  const task = { role: "worker", epic, subtask: Subtask.parse({ id: "whole", title: epic.title }) };
  const attempt = {
    ...task,
    id: "whole-1",
    number: 1,
    base,
    from: base,
    worker: forge.config.worker_runtime,
    prompt: await forge.prompt({ ...task, commit: base, budget: size }, signal),
    gates: { size, demands: Demands.parse({}), whole: true, seconds: forge.secondsFor("worker") },
  };
  const { commit, claim, failure } = await forge
    .runAttempt(attempt, {
      signal,
      emit: (event) => forge.emit({ attempt: attempt.id, ...event, epic: epic.id, subtask: task.subtask.id }),
      // Rejecting here skips the attempt's proof.
      onBuilt: (built) => Promise.reject(built),
    })
    .catch((thrown: unknown) => (thrown instanceof Error ? Promise.reject(thrown) : WorkerOutput.parse(thrown)));
  const why = claim?.status === "done" ? undefined : (claim?.summary ?? failure?.message);
  return { delivered: commit, attempted: commit, said: claim?.status ?? "nothing", why, caught: 0 };
}
