import { type Epic, EpicStopped, isEvent, Unavailable } from "forge-agent";
import type { Session } from "#internal";

/** A worker's code can cause these, so they count as failures. Skipping them would inflate the pass rate. */
const AGENT_ERRORS = ["epic_pipeline.timeout", "proof.unknown"];

/**
 * Runs one epic to its outcome. Throws if the outcome says nothing about the agent: `EpicStopped` if the whole run must
 * end (a rejected key, a spent budget), and `Unavailable` if the machine or a provider failed.
 */
export async function runEpic(session: Session, epic: Epic, signal: AbortSignal) {
  const { reason } = await session.run({ once: true, only: [epic.id], queue: [epic], signal });
  signal.throwIfAborted();
  const events = [...session.forge.journal.events({ epic: epic.id })];
  const outcome = events.findLast((event) => isEvent(event, "epic_outcome"));
  if (!outcome) throw new Unavailable(reason ?? "The epic never started.");
  const { kind, cause, message } = outcome;
  if (reason === message) throw new EpicStopped(outcome, { endsRun: true });
  const isBuilt = events.some((event) => isEvent(event, "attempt_built"));
  if (kind === "abandoned_pending" || cause === "machine.unavailable" || (AGENT_ERRORS.includes(cause) && !isBuilt))
    throw new Unavailable(message);
  return { outcome, events, isAgentError: AGENT_ERRORS.includes(cause) };
}
