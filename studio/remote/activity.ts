import { ApplicationFailure, Context } from "@temporalio/activity";
import { messageOf, type PluginEvent, type WorkerOutput } from "forge-agent";
import type { RemoteAnswer, RemoteJob } from "forge-agent/kit";
import type { Call } from "../cli/call.js";
import { runJob, withoutFolders } from "./job.js";

export const HEARTBEAT_MS = 1000;
/** Temporal refuses a result of over 2 MB. Costs are never dropped. */
const EVENT_CHARACTERS = 300_000;

/** What a heartbeat hands to the machine that takes over: the costs so far, and a build that it only has to prove. */
interface Handover {
  built?: WorkerOutput;
  costs: PluginEvent[];
}

/** One attempt, as a Temporal activity. Where it throws, Temporal tries another machine. */
export async function takeAttempt(call: Call, job: RemoteJob): Promise<RemoteAnswer> {
  const context = Context.current();
  const { info, cancellationSignal: signal } = context;
  const handover: Handover = { built: job.attempt.built, costs: [], ...info.heartbeatDetails };
  const beat = () => context.heartbeat(withoutFolders(call, job, handover));
  const beating = setInterval(beat, HEARTBEAT_MS);
  const { epic, subtask, number } = job.attempt;
  const tell = (type: string, text: string, more?: object) =>
    call.print({ type, epic: epic.id, subtask: subtask.id, number, ...more }, `${epic.id}/${subtask.id}: ${text}`);
  const events: PluginEvent[] = [];
  let room = EVENT_CHARACTERS;
  tell("attempt_taken", `attempt ${number}`);
  try {
    const ended = await runJob(
      call,
      { ...job, attempt: { ...job.attempt, built: handover.built } },
      {
        signal,
        emit(event) {
          if (event.type === "model_call") return void handover.costs.push(event);
          room -= JSON.stringify(event).length;
          if (room >= 0) events.push(event);
        },
        onBuilt(built) {
          handover.built = built;
          beat();
        },
      },
    );
    // The last machine answers even so, and the engine keeps what was built.
    const lacking = ended.result?.findings.find(({ code }) => code === "proof_unavailable");
    if (lacking && info.attempt !== info.retryPolicy?.maximumAttempts) throw new Error(lacking.message);
    return withoutFolders(call, job, { ...ended, events: [...events, ...handover.costs] });
  } catch (error) {
    const message = signal.aborted ? "it was cancelled, or this worker is stopping" : messageOf(error);
    tell("attempt_handed_back", `handed back: ${message}`, { message });
    beat();
    const failure = ApplicationFailure.retryable(withoutFolders(call, job, message));
    throw Object.assign(failure, { stack: "" });
  } finally {
    clearInterval(beating);
  }
}
