import { ApplicationFailure, Context } from "@temporalio/activity";
import type { WorkerOutput } from "#kernel";
import { messageOf, type PluginEvent } from "#kernel";
import type { RemoteAnswer, RemoteJob } from "#shared";
import type { Call } from "../cli/call.js";
import { redactLocalPaths, runJob } from "./job.js";

export const HEARTBEAT_MS = 1000;
/** Temporal refuses a result of over 2 MB. Costs are never dropped. */
const EVENT_CHARACTERS = 300_000;

/** Sent with each heartbeat, so that a machine that takes over gets the costs so far and any finished build. */
interface Checkpoint {
  built?: WorkerOutput;
  costs: PluginEvent[];
}

/** One attempt, as a Temporal activity. Where it throws, Temporal tries another machine. */
export async function attemptActivity(call: Call, job: RemoteJob): Promise<RemoteAnswer> {
  const context = Context.current();
  const { info, cancellationSignal: signal } = context;
  const checkpoint: Checkpoint = { built: job.attempt.built, costs: [], ...info.heartbeatDetails };
  const heartbeat = () => context.heartbeat(redactLocalPaths(call, job, checkpoint));
  const heartbeatTimer = setInterval(heartbeat, HEARTBEAT_MS);
  const { epic, subtask, number } = job.attempt;
  const report = (type: string, text: string, more?: object) =>
    call.print({ type, epic: epic.id, subtask: subtask.id, number, ...more }, `${epic.id}/${subtask.id}: ${text}`);
  const events: PluginEvent[] = [];
  let remaining = EVENT_CHARACTERS;
  report("attempt_taken", `attempt ${number}`);
  try {
    const ended = await runJob(
      call,
      { ...job, attempt: { ...job.attempt, built: checkpoint.built } },
      {
        signal,
        emit(event) {
          if (event.type === "model_call") return void checkpoint.costs.push(event);
          remaining -= JSON.stringify(event).length;
          if (remaining >= 0) events.push(event);
        },
        onBuilt(built) {
          checkpoint.built = built;
          heartbeat();
        },
      },
    );
    // On the last try, return the result anyway, so that the engine keeps the build.
    const unavailable = ended.result?.findings.find(({ code }) => code === "proof_unavailable");
    if (unavailable && info.attempt !== info.retryPolicy?.maximumAttempts) throw new Error(unavailable.message);
    return redactLocalPaths(call, job, { ...ended, events: [...events, ...checkpoint.costs] });
  } catch (error) {
    const message = signal.aborted ? "it was cancelled, or this worker is stopping" : messageOf(error);
    report("attempt_handed_back", `handed back: ${message}`, { message });
    heartbeat();
    const failure = ApplicationFailure.retryable(redactLocalPaths(call, job, message));
    throw Object.assign(failure, { stack: "" });
  } finally {
    clearInterval(heartbeatTimer);
  }
}
