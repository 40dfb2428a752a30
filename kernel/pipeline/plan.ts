import type { AttemptRecord, Plan } from "../contracts/hooks.js";
import type { EpicStopped } from "../errors.js";
import type { Host } from "../host/host.js";
import { type Epic, Subtask } from "../schema/epic.js";
import { attemptRef } from "./attempt.js";
import { type EpicRun, stop } from "./epic-run.js";
import type { SubtaskState } from "./subtask-state.js";
import { withAdditions } from "./talk.js";

export function draftPlan({ config }: Pick<Host, "config">, epic: Epic, base: string): Plan {
  const { max_lines = config.quality_gates.max_lines, max_files = config.quality_gates.max_files } = epic;
  return { epic, base, subtasks: epic.subtasks, budget: { max_lines, max_files }, notes: {}, findings: [] };
}

export const awaitsDependency = (message: string): EpicStopped =>
  stop({
    kind: "abandoned_pending",
    cause: "dependency.awaits_approval",
    message,
  });

/** Returns a commit of the target as it will be once the work that waits for approval has landed. */
async function commitStackBase(run: EpicRun, stackBase: string): Promise<string> {
  const { repository } = run.host;
  const tip = await run.tip();
  const mergeBase = await repository.git(["merge-base", stackBase, tip]);
  const { tree, conflicts } = await repository.combine(mergeBase, stackBase, tip);
  if (conflicts.length > 0) throw awaitsDependency(`The epic that it depends on conflicts with ${run.context.target}.`);
  const commit = await repository.commit(tree, [tip], "The work that waits for approval");
  await repository.git(["update-ref", attemptRef(run.epic.id, "stack-base"), commit]);
  return commit;
}

export async function plan(run: EpicRun, stackBase?: string): Promise<void> {
  const { host, progress } = run;
  const base = stackBase ? await commitStackBase(run, stackBase) : await run.tip();
  const task = progress.intake ? run.epic : withAdditions(run.spec, progress.additions);
  const draft = { ...draftPlan(host, task, base), intake: progress.intake, findings: progress.carried };
  const { intake = {}, subtasks, budget, notes } = await host.dispatcher.waterfall("plan", draft, run.call());
  if (!progress.intake) run.record({ type: "task_understood", intake });
  const { epic } = run;
  run.record({
    type: "plan_made",
    base: draft.base,
    subtasks: subtasks.length > 0 ? subtasks : [Subtask.parse({ id: epic.id, title: epic.title })],
    // A planner may tighten the budget, never widen it.
    budget: {
      max_lines: Math.min(budget.max_lines, draft.budget.max_lines),
      max_files: Math.min(budget.max_files, draft.budget.max_files),
    },
    notes,
  });
}

/** Asks the planners to split an oversize subtask, with a tighter size target. Returns false if none does. */
export async function splitAgain(run: EpicRun, state: SubtaskState, { result }: AttemptRecord): Promise<boolean> {
  const { subtask, splits, reopened } = state;
  if (!result.size || reopened?.repairBase || splits >= run.host.config.quality_gates.max_splits) return false;
  const budget = run.context.retryPolicy.tightenBudget(state.budget, splits + 1);
  const oversize = { subtask, ...result.size, commit: result.commit };
  const draft: Plan = {
    epic: run.epic,
    intake: run.progress.intake ?? {},
    base: run.plan.head,
    subtasks: [],
    budget,
    notes: run.plan.notes,
    findings: result.findings,
    oversize,
  };
  const { subtasks, notes } = await run.stage("plan", () =>
    run.host.dispatcher.waterfall("plan", draft, run.call(subtask.id)),
  );
  if (subtasks.length < 2) return false;
  const pieces = renamePieces(subtask, subtasks, run.plan.subtasks);
  run.record(
    { type: "redecompose_budget_consumed", subtask: subtask.id, splits: splits + 1, budget },
    { type: "plan_made", subtask: subtask.id, base: draft.base, subtasks: pieces, budget: state.budget, notes },
  );
  return true;
}

/** Names the pieces after the subtask that they replace, with ids that no other subtask has. */
function renamePieces(whole: Subtask, pieces: Subtask[], others: SubtaskState[]): Subtask[] {
  const taken = new Set(others.map(({ subtask }) => subtask.id));
  const rename = (id: string) => {
    let unique = `${whole.id.slice(0, 60)}-${pieces.findIndex((piece) => piece.id === id) + 1}`;
    while (taken.has(unique)) unique += "x";
    return unique;
  };
  return pieces.map((piece) => ({ ...piece, id: rename(piece.id), depends_on: piece.depends_on.map(rename) }));
}
