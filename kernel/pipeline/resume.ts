import type { Finding } from "../schema/receipt.js";
import { attemptRef } from "./attempt.js";
import type { EpicRun } from "./epic-run.js";
import { blocking, closestToPassing, currentAttempts, type SubtaskState } from "./subtask-state.js";

/**
 * After `reject` or `unshelve`: puts the best work so far on the target's tip, with its open findings, for a worker
 * to continue. Where the finished part no longer fits the target, the epic is planned again.
 */
export async function resume(run: EpicRun): Promise<void> {
  const { plan } = run;
  const { endedWith = [] } = run.progress;
  const base = await run.tip();
  const head = await rebase(run, { from: plan.base, work: plan.head, onto: base, name: "resumed" });
  if (!head) return run.record({ type: "plan_dropped", findings: endedWith });

  const unfinished = plan.subtasks.filter(({ integrated }) => !integrated);
  const subtasks =
    unfinished.length > 0
      ? await Promise.all(unfinished.map((state) => prepareRestart(run, state, base, head)))
      : [{ id: plan.lastIntegrated ?? "", from: head, findings: endedWith, repair: true }];
  run.record({ type: "work_resumed", base, head, subtasks: subtasks.flatMap((one) => one ?? []) });
}

async function prepareRestart(run: EpicRun, state: SubtaskState, base: string, head: string) {
  const { subtask, reopened } = state;
  const candidate = closestToPassing(currentAttempts(state));
  if (!candidate && !reopened) return undefined;
  const repair = reopened?.repairBase !== undefined;
  const from = candidate?.attempt.base ?? reopened?.repairBase ?? reopened?.startedOn;
  const work = candidate?.result.commit ?? reopened?.from;
  const name = `${subtask.id}-resumed`;
  const moved = from && work && (await rebase(run, { from, work, onto: repair ? base : head, name }));
  const findings: Finding[] = blocking([...(candidate?.result.findings ?? []), ...(reopened?.findings ?? [])]);
  return { id: subtask.id, from: moved || head, findings, repair };
}

/** The commit that holds, on top of `onto`, what `work` changed since `from`. Nothing where they conflict. */
async function rebase(
  { host: { repository }, epic }: EpicRun,
  { from, work, onto, name }: { from: string; work: string; onto: string; name: string },
): Promise<string | undefined> {
  if (from === work) return onto;
  if (from === onto) return work;
  const { tree, conflicts } = await repository.combine(from, work, onto);
  if (conflicts.length > 0) return undefined;
  const commit = await repository.commit(tree, [onto], `${epic.id}: the work so far`);
  await repository.git(["update-ref", attemptRef(epic.id, name), commit]);
  return commit;
}
