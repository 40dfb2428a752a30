import type { Repository } from "../git/repository.js";
import type { Finding } from "../schema/receipt.js";
import { attemptRef } from "./attempt.js";
import type { EpicRun } from "./epic-run.js";
import type { PlanState } from "./progress.js";
import { blocking, closestToPassing, currentAttempts, type SubtaskState } from "./subtask-state.js";

/**
 * After `reject` or `unshelve`: puts the best work so far on the target's tip, with its open findings, for a worker
 * to continue. Work that conflicts with the tip stays on its old base, and the conflict is resolved before it lands.
 * `findings` are for a worker that gets the epic's combined work.
 */
export async function resume(run: EpicRun, findings = run.progress.endedWith ?? []): Promise<void> {
  const { plan } = run;
  const onTip = await moveWork(run, await run.tip(), findings);
  const oldBase = plan.subtasks.findLast(({ reopened }) => reopened?.repairBase)?.reopened?.repairBase ?? plan.base;
  const { base, head, restarts } = onTip.hasConflict ? await moveWork(run, oldBase, findings) : onTip;
  run.record({ type: "work_resumed", base, head, subtasks: restarts });
}

async function moveWork(run: EpicRun, base: string, findings: Finding[]) {
  const { plan, host, spec } = run;
  const movedHead = await rebase(host.repository, spec.id, {
    from: plan.base,
    work: plan.head,
    onto: base,
    name: "resumed",
  });
  const head = movedHead ?? plan.head;
  const unfinished = plan.subtasks.filter(({ integrated }) => !integrated);
  const prepared =
    unfinished.length > 0
      ? await Promise.all(unfinished.map((state) => prepareRestart(run, state, base, head)))
      : [{ id: plan.lastIntegrated ?? "", from: head, findings, repair: true }];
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
  const { subtask, reopened } = state;
  const candidate = closestToPassing(currentAttempts(state));
  const work = findLatestWork(state);
  if (!work && !reopened) return undefined;
  const repair = reopened?.repairBase !== undefined;
  const name = `${subtask.id}-resumed`;
  const moved = work
    ? await rebase(run.host.repository, run.spec.id, { ...work, onto: repair ? base : head, name })
    : head;
  const findings: Finding[] = blocking([...(candidate?.result.findings ?? []), ...(reopened?.findings ?? [])]);
  return { id: subtask.id, from: moved, findings, repair };
}

/** Returns the commit that holds an unfinished subtask's best files, and the one that they were built on. */
function findLatestWork(state: SubtaskState): { from: string; work: string } | undefined {
  const { reopened, interrupted, unproven } = state;
  const [unjudged] = unproven;
  const candidate = closestToPassing(currentAttempts(state));
  const attempt = unjudged?.attempt ?? candidate?.attempt;
  const from = interrupted?.base ?? attempt?.base ?? reopened?.repairBase ?? reopened?.startedOn;
  const work = interrupted?.commit ?? unjudged?.built.commit ?? candidate?.result.commit ?? reopened?.from;
  return from && work ? { from, work } : undefined;
}

/**
 * Returns a commit of the integrated work and the unfinished work, or undefined if there is none. Unfinished work that
 * conflicts with the rest is left out, and stays under its attempt's ref.
 */
export async function commitWorkSoFar(
  repository: Repository,
  epic: string,
  plan: PlanState,
): Promise<string | undefined> {
  let head = plan.head;
  for (const state of plan.subtasks.filter(({ integrated }) => !integrated)) {
    const work = findLatestWork(state);
    const onto = state.reopened?.repairBase ?? head;
    if (work) head = (await rebase(repository, epic, { ...work, onto, name: "so-far" })) ?? head;
  }
  const { read } = repository;
  return (await read.resolveTree(head)) === (await read.resolveTree(plan.base)) ? undefined : head;
}

/** Commits what `work` changed since `from` on top of `onto`. Undefined if they conflict. */
export async function rebase(
  repository: Repository,
  epic: string,
  { from, work, onto, name }: { from: string; work: string; onto: string; name: string },
): Promise<string | undefined> {
  if (from === work) return onto;
  if (from === onto) return work;
  const { tree, conflicts } = await repository.combine(from, work, onto);
  if (conflicts.length > 0) return undefined;
  const commit = await repository.commit(tree, [onto], `${epic}: the work so far`);
  await repository.git(["update-ref", attemptRef(epic, name), commit]);
  return commit;
}
