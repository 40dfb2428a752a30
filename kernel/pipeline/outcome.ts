import { DeadlineExceeded, EpicStopped, messageOf, PluginFailed, Unavailable } from "../errors.js";
import { type KernelEvent, type Outcome, Stop } from "../schema/events.js";
import type { Landing } from "./land.js";

export const done = ({ commit }: Landing, target: string): Outcome => ({
  kind: "done",
  cause: "merge.landed",
  message: `Landed on ${target} as ${commit.slice(0, 10)}.`,
  commit,
});

/** How an epic ends for whatever was thrown, and the alarm that this raises, if any. It is never `done`. */
export function stopped(thrown: unknown): { reason: Stop; alarm?: KernelEvent } {
  const error = (cause: string, message = messageOf(thrown)) => ({ kind: "error" as const, cause, message });
  if (thrown instanceof DeadlineExceeded)
    return {
      reason: {
        ...error("epic_pipeline.timeout", `The epic stopped: ${thrown.message}.`),
        advice: "Raise timeouts.epic, and run again: finished work is kept.",
      },
    };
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

export function adviceFor({ kind, advice, commit }: Stop, id: string): string {
  if (advice) return advice;
  if (kind === "escalated" && commit)
    return `Read the branch, then \`forge approve ${id}\` or \`forge reject ${id} --note TEXT\`.`;
  if (kind === "escalated") return `See to it, then \`forge requeue ${id}\`.`;
  if (kind === "error") return "Mend the cause, and run again: finished work is kept.";
  if (kind === "abandoned_pending") return "Run again to go on.";
  return `Sharpen the epic in the backlog, or give it fresh attempts with \`forge backlog unshelve ${id}\`.`;
}
