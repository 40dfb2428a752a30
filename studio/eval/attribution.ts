import { isEvent, type JournalEvent } from "forge-agent";
import { z } from "zod";

export const Stage = z.enum(["plan", "build", "review", "merge"]);
export type Stage = z.infer<typeof Stage>;

/** A summary of one epic's events. */
export const Trace = z.object({
  attempts: z.number(),
  /** Reviews that sent the work back, or held it. */
  objections: z.number(),
  /** The first error, if the worker crashed in every attempt. */
  crash: z.string().optional(),
  /** The stage that decided the outcome. */
  decided_by: Stage,
});
export type Trace = z.infer<typeof Trace>;

export function summarizeEvents(events: readonly JournalEvent[]): Trace {
  const failures = events.flatMap((event) => (isEvent(event, "attempt_built") ? [event.built.failure] : []));
  const crash = failures.every(Boolean) ? failures[0]?.message : undefined;
  const trace: Trace = { attempts: 0, objections: 0, crash, decided_by: "plan" };
  let stage: Stage = "plan";
  let sentBackBy: Stage | undefined;
  for (const event of events) {
    // The proof of the combined tree is the first step of landing it.
    if (isEvent(event, "node_enter") && !event.plugin)
      stage = event.node === "prove" ? "merge" : (Stage.safeParse(event.node).data ?? stage);
    if (isEvent(event, "subtask_reopened")) sentBackBy = stage;
    // A repair that fails its own proof counts against the build stage.
    if (isEvent(event, "attempt_finished")) {
      trace.attempts++;
      if (event.verdict !== "pass") sentBackBy = undefined;
    }
    if (isEvent(event, "review_finished") && event.findings.some(({ severity }) => severity !== "note"))
      trace.objections++;
    if (isEvent(event, "epic_outcome")) {
      const inBuild = event.cause.startsWith("redecompose.") ? "plan" : (sentBackBy ?? "build");
      return { ...trace, decided_by: stage === "build" ? inBuild : stage };
    }
  }
  return { ...trace, decided_by: stage };
}

type Ended = Trace & { outcome: string };

/** The stage to look at first, for a scenario that passed `before` and fails `now`. */
export function attribute(before: Ended, now: Ended): Stage {
  if (now.outcome !== "done") return now.decided_by;
  // Wrong work landed: the fault is with the stage that used to stop it.
  if (before.outcome !== "done") return before.decided_by;
  return before.objections > 0 && now.objections === 0 ? "review" : "build";
}
