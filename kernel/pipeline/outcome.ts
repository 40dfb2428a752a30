import { DeadlineExceeded, EpicStopped, messageOf, PluginFailed, Unavailable } from "../errors.js";
import type { Host } from "../host/host.js";
import { type KernelEvent, type Outcome, Stop } from "../schema/events.js";
import type { Landing } from "./land.js";

export const done = ({ commit }: Landing, target: string): Outcome => ({
  kind: "done",
  cause: "merge.landed",
  message: `Landed on ${target} as ${commit.slice(0, 10)}.`,
  commit,
});

/** Converts a thrown value to an outcome, which is never `done`. `alarm` is an event to record with it. */
export function stopped(thrown: unknown): { reason: Stop; alarm?: KernelEvent } {
  const error = (cause: string, message = messageOf(thrown)) => ({ kind: "error" as const, cause, message });
  if (thrown instanceof DeadlineExceeded)
    return { reason: error("epic_pipeline.timeout", `The epic stopped: ${thrown.message}.`) };
  if (thrown instanceof Unavailable) return { reason: error("machine.unavailable") };
  if (thrown instanceof PluginFailed)
    return {
      reason: error(`${thrown.hook}.plugin_failed`),
      alarm: { type: "plugin_failed", plugin: thrown.plugin, hook: thrown.hook, message: thrown.message },
    };
  if (!(thrown instanceof EpicStopped)) return { reason: error("epic_pipeline.failed") };
  const checked = Stop.safeParse(thrown.stop);
  if (checked.success) return { reason: checked.data };
  const kind = `${thrown.stop.kind}`;
  return {
    reason: error("outcome.invalid", `A plugin asked for the outcome "${kind}", which it may not give.`),
    alarm: { type: "epic_outcome_kind_invalid", kind },
  };
}

/** Adds what the user can do next, unless the outcome already says it. */
export async function withAdvice(
  host: Pick<Host, "useIfProvided">,
  epic: string,
  target: string,
  outcome: Stop & Pick<Outcome, "branch">,
): Promise<Outcome> {
  if (outcome.advice) return outcome;
  // The outcome must be written even if the plugin fails, and the plugin gets a copy so that it can't alter it.
  const advice = await host
    .useIfProvided("advice")
    .then((advise) => advise?.({ ...structuredClone(outcome), epic, target }))
    .catch(() => undefined);
  return { ...outcome, advice: typeof advice === "string" ? advice : undefined };
}
