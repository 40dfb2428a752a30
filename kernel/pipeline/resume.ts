import type { Finding } from "../schema/receipt.js";
import { attemptRef } from "./attempt.js";
import type { EpicRun } from "./epic-run.js";
import { blocking, closestToPassing, currentAttempts, type SubtaskState } from "./subtask-state.js";

/**
 * After `reject` or `unshelve`: puts the best work so far on the target's tip, with its open findings, for a worker
 * to continue. Work that conflicts with the tip stays on its old base, and the conflict is resolved before it lands.
 */
export async function resume(run: EpicRun): Promise<void> {
  const { plan } = run;
  const onTip = await moveWork(run, await run.tip());
  const oldBase = plan.subtasks.findLast(({ reopened }) => reopened?.repairBase)?.reopened?.repairBase ?? plan.base;
  const { base, head, restarts } = onTip.hasConflict ? await moveWork(run, oldBase) : onTip;
  run.record({ type: "work_resumed", base, head, subtasks: restarts });
}

async function moveWork(run: EpicRun, base: string) {
  const { plan, progress } = run;
  const movedHead = await rebase(run, { from: plan.base, work: plan.head, onto: base, name: "resumed" });
  const head = movedHead ?? plan.head;
  const unfinished = plan.subtasks.filter(({ integrated }) => !integrated);
  const prepared =
    unfinished.length > 0
      ? await Promise.all(unfinished.map((state) => prepareRestart(run, state, base, head)))
      : [{ id: plan.lastIntegrated ?? "", from: head, findings: progress.endedWith ?? [], repair: true }];
  const restarts = prepared.flatMap((one) => one ?? []);
  return {
    base,
    head,
    restarts: restarts.map((restart) => ({ ...restart, from: restart.from ?? head })),
    hasConflict: !movedHead || restarts.some(({ from }) => !from),
  };
}

/** Returns where a subtask restarts. `from` is undefined if its work conflicts with the new base. */
async function prepareRestart(run: EpicRun, state: SubtaskState, base: string, head: string) {
  const { subtask, reopened, interrupted } = state;
  const candidate = closestToPassing(currentAttempts(state));
  if (!candidate && !reopened && !interrupted) return undefined;
  const repair = reopened?.repairBase !== undefined;
  const from = interrupted?.base ?? candidate?.attempt.base ?? reopened?.repairBase ?? reopened?.startedOn;
  const work = interrupted?.commit ?? candidate?.result.commit ?? reopened?.from;
  const name = `${subtask.id}-resumed`;
  const moved = from && work ? await rebase(run, { from, work, onto: repair ? base : head, name }) : head;
  const findings: Finding[] = blocking([...(candidate?.result.findings ?? []), ...(reopened?.findings ?? [])]);
  return { id: subtask.id, from: moved, findings, repair };
}

/** Commits what `work` changed since `from` on top of `onto`. Undefined if they conflict. */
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
