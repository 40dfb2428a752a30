import { type Epic, EpicStopped, isEvent, type Session, Unavailable } from "forge-agent";

/** A worker's own code can cause these, so they count against it. Left unmeasured, they would lift the pass rate. */
const OWN_ERRORS = ["epic_pipeline.timeout", "proof.unknown"];

/**
 * Takes one epic through the loop. It throws where the end says nothing of the agent: `EpicStopped` for what ends a
 * whole run, such as a refused key or a spent budget, and `Unavailable` where the machine or a provider failed.
 */
export async function runEpic(session: Session, epic: Epic, signal: AbortSignal) {
  const { reason } = await session.run({ once: true, only: [epic.id], queue: [epic], signal });
  signal.throwIfAborted();
  const events = [...session.forge.journal.events({ epic: epic.id })];
  const outcome = events.findLast((event) => isEvent(event, "epic_outcome"));
  if (!outcome) throw new Unavailable(reason ?? "The epic was never taken up.");
  const { kind, cause, message } = outcome;
  if (reason === message) throw new EpicStopped(outcome, { endsRun: true });
  const isBuilt = events.some((event) => isEvent(event, "attempt_built"));
  if (kind === "abandoned_pending" || cause === "machine.unavailable" || (OWN_ERRORS.includes(cause) && !isBuilt))
    throw new Unavailable(message);
  return { outcome, events, isOwnError: OWN_ERRORS.includes(cause) };
}
