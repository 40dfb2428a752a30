import { EpicStopped } from "../errors.js";
import type { Step, Tried } from "../host/hooks.js";
import { finding } from "../proof/trial.js";
import type { Finding } from "../schema/receipt.js";
import { moveBranch } from "./branch.js";
import type { EpicRun } from "./epic-run.js";
import { answers, attemptsLeft, best, defaultStep, has, lastOf, openFindings } from "./next.js";
import { splitAgain } from "./plan.js";
import type { SubtaskState } from "./progress.js";
import { finishRound, startRound } from "./round.js";

/** Works on one subtask until it is gathered, split, or given up. Returns the findings that call for a new plan, if any do. */
export async function buildSubtask(run: EpicRun, id: string): Promise<Finding[] | undefined> {
  for (;;) {
    run.signal.throwIfAborted();
    const state = run.plan.subtasks.find(({ subtask }) => subtask.id === id);
    if (!state || state.gathered) return undefined;
    const [winner, last] = [best(answers(state)), lastOf(state)];
    if (state.unproven.length > 0 && winner?.verdict !== "pass") {
      await finishRound(run, state);
      continue;
    }

    const left = attemptsLeft(state, run.host.config.quality_gates.max_attempts);
    // Work that only a person can clear is gathered too: the combined proof finds it again, and asks them.
    if (winner?.verdict === "pass" || (winner?.verdict === "review" && (left <= 0 || has(last, "worker_blocked")))) {
      await gather(run, state, winner);
      continue;
    }
    if (last && has(last, "oversize") && (await splitAgain(run, state, last))) return undefined;

    const base = state.reopened?.repair?.base ?? last?.attempt.base ?? run.plan.head;
    const findings = openFindings(state);
    const step = await nextStep(run, state, base, left);
    if (step.kind === "replan") return [...findings, ...(step.findings ?? [])];
    if (step.kind === "stop") {
      // The branch is kept, with the best that there is.
      const kept = last && run.plan.head === run.plan.base ? { commit: last.result.commit } : {};
      throw new EpicStopped({ findings, ...step.stop, ...kept });
    }
    if (step.kind === "attempt") await startRound(run, state, base, step);
    else
      run.record({ type: "plan_made", subtask: id, base, subtasks: [], budget: state.budget, notes: run.plan.notes });
  }
}

/** The `next` taps choose, and the kernel holds the budgets. */
async function nextStep(run: EpicRun, state: SubtaskState, base: string, left: number): Promise<Step> {
  const { subtask, tried, reopened } = state;
  const { maxEpicRetries } = run.shift;
  const plansLeft = (maxEpicRetries ?? 1) - run.progress.plansDropped;
  const fallback = defaultStep(state, reopened?.repair?.from ?? base, left);
  const isSpent = fallback.kind === "stop" && fallback.stop.cause === "attempts.exhausted";
  const { step } = await run.host.dispatcher.waterfall(
    "next",
    {
      epic: run.epic,
      subtask,
      base,
      tried,
      findings: openFindings(state),
      attemptsLeft: left,
      plansLeft,
      step: isSpent && maxEpicRetries !== undefined && plansLeft > 0 ? { kind: "replan" } : fallback,
    },
    run.call(subtask.id),
  );
  const allowed = {
    attempt: left > 0,
    replan: plansLeft > 0,
    skip: tried.length === 0 && run.plan.subtasks.some(({ gathered }) => gathered),
    stop: true,
  };
  return allowed[step.kind] ? step : fallback;
}

/** Puts an attempt's work on the epic's branch. A text conflict sends it back to a worker. */
function gather(run: EpicRun, { subtask, reopened }: SubtaskState, { attempt, result }: Tried): Promise<void> {
  const { repository } = run.host;
  return run.gathering(async () => {
    const onto = reopened?.repair?.base ?? run.plan.head;
    const { tree, conflicts } = await repository.combine(attempt.base, result.commit, onto);
    if (conflicts.length > 0) {
      const message = "Another subtask changed the same lines. Make the change again, on top of its work.";
      const findings = conflicts.map((file) => finding("merge_conflict", "fail", message, { check: "merge", file }));
      return run.record({ type: "subtask_reopened", subtask: subtask.id, findings });
    }
    const head = await repository.commit(
      tree,
      [onto],
      `${run.epic.id}/${subtask.id}: ${subtask.title || run.epic.title}`,
    );
    run.record({
      type: "subtask_gathered",
      subtask: subtask.id,
      id: attempt.id,
      head,
      branch: await moveBranch(repository, run.epic.id, head),
    });
  });
}
