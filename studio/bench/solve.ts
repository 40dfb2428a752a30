import { Built, Demands, type Epic, EpicStopped, isEvent, type Session, Subtask, UsageError } from "forge-agent";

export const MODES = ["loop", "worker"] as const;
export type Mode = (typeof MODES)[number];

/** What the agent made of one task. */
export interface Solution {
  /** The work that it handed over: the worker's, or what the loop landed or holds for a person. */
  delivered?: string;
  /** The last attempt's work, whatever became of it. */
  attempted?: string;
  /** The worker's claim, or the epic's outcome. */
  said: string;
  /** Why it gave no work, or didn't say `done`. */
  why?: string;
  /** False claims of workers that the loop refused. */
  caught: number;
}

/** A worker's own code can cause these, so they count against it. As errors, they would lift the pass rate. */
const OWN_ERRORS = ["epic_pipeline.timeout", "proof.unknown"];

/** Throws where the machine or a provider failed, so that nothing was measured. */
export const solve = (mode: Mode, session: Session, epic: Epic, base: string, signal: AbortSignal) =>
  mode === "loop" ? withLoop(session, epic, signal) : withWorker(session, epic, base, signal);

async function withLoop(session: Session, epic: Epic, signal: AbortSignal): Promise<Solution> {
  const { reason } = await session.run({ once: true, only: [epic.id], queue: [epic], signal });
  signal.throwIfAborted();
  const events = [...session.forge.journal.events()];
  const outcome = events.findLast((event) => isEvent(event, "epic_outcome"));
  if (!outcome) throw new Error(reason ?? "The epic was not taken up.");
  const { kind, cause, message, commit } = outcome;
  if (kind !== "done" && reason) throw new EpicStopped(outcome, { endsRun: true });
  const attempted = events.findLast((event) => isEvent(event, "attempt_built"))?.built.commit;
  const isOwn = attempted !== undefined && OWN_ERRORS.includes(cause);
  if (kind === "abandoned_pending" || (kind === "error" && !isOwn)) throw new Error(message);
  return {
    delivered: kind === "done" || kind === "escalated" ? commit : undefined,
    attempted,
    said: kind,
    caught: events.filter(({ type }) => type === "completion_mismatch").length,
    why: kind === "done" ? undefined : message,
  };
}

async function withWorker(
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
      // Ends the attempt before its proof.
      onBuilt: (built) => Promise.reject(built),
    })
    .catch((thrown: unknown) => (thrown instanceof Error ? Promise.reject(thrown) : Built.parse(thrown)));
  const why = claim?.status === "done" ? undefined : (claim?.summary ?? failure?.message);
  return { delivered: commit, attempted: commit, said: claim?.status ?? "nothing", why, caught: 0 };
}
