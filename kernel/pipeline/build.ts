import type { Finding } from "../schema/receipt.js";
import type { EpicRun } from "./epic-run.js";
import { mergeFailures } from "./failures.js";
import { buildSubtask } from "./subtask.js";
import type { SubtaskState } from "./subtask-state.js";

/** Returns the ids of the subtasks that haven't started, and whose dependencies are all integrated. */
function readySubtasks(states: readonly SubtaskState[], started: ReadonlySet<string>): string[] {
  const integrated = new Set(states.filter((state) => state.integrated).map(({ subtask }) => subtask.id));
  return states
    .map(({ subtask }) => subtask)
    .filter(
      ({ id, depends_on }) =>
        !integrated.has(id) && !started.has(id) && depends_on.every((other) => integrated.has(other)),
    )
    .map(({ id }) => id);
}

/** Builds every subtask, each as soon as it can start. Returns findings if the epic needs a new plan. */
export async function build(run: EpicRun): Promise<Finding[] | undefined> {
  const started = new Set<string>();
  const running = new Set<Promise<void>>();
  const failures: unknown[] = [];
  let replan: Finding[] | undefined;
  for (;;) {
    const ready = replan || run.signal.aborted ? [] : readySubtasks(run.progress.plan?.subtasks ?? [], started);
    if (ready.length > 0) run.record({ type: "fan_out", workers: ready.length });
    for (const id of ready) {
      started.add(id);
      const work: Promise<void> = buildSubtask(run, id)
        .then((findings) => {
          if (findings) replan = [...(replan ?? []), ...findings];
        })
        .catch((error: unknown) => void failures.push(error))
        .finally(() => running.delete(work));
      running.add(work);
    }
    if (running.size === 0) break;
    await Promise.race(running);
  }
  run.signal.throwIfAborted();
  if (failures.length > 0) throw mergeFailures(failures);
  return replan;
}
