import type { AttemptRecord, Step } from "../contracts/hooks.js";
import { EpicStopped } from "../errors.js";
import { type Finding, finding } from "../schema/receipt.js";
import { moveBranch } from "./branch.js";
import type { EpicRun } from "./epic-run.js";
import { splitAgain } from "./plan.js";
import { finishRound, startRound } from "./round.js";
import {
  approvableWork,
  bestAttempt,
  closestToPassing,
  countRounds,
  currentAttempts,
  hasFinding,
  lastAttempt,
  notAmong,
  openFindings,
  type SubtaskState,
} from "./subtask-state.js";

/** Works on one subtask until it is integrated, split or given up. Returns findings if the epic needs a new plan. */
export async function buildSubtask(run: EpicRun, id: string): Promise<Finding[] | undefined> {
  for (;;) {
    run.signal.throwIfAborted();
    const state = run.plan.subtasks.find(({ subtask }) => subtask.id === id);
    if (!state || state.integrated) return undefined;
    const winner = bestAttempt(currentAttempts(state));
    if (winner?.verdict === "pass") {
      await integrate(run, state, winner);
      continue;
    }
    if (state.unproven.length > 0) {
      await finishRound(run, state);
      continue;
    }

    const last = lastAttempt(state);
    const isNewlyOversize = hasFinding(last, "oversize") && !state.reported.some(({ code }) => code === "oversize");
    if (last && isNewlyOversize && (await splitAgain(run, state, last))) return undefined;

    const base = chooseBase(state) ?? run.plan.head;
    const step = await nextStep(run, state, base);
    switch (step.kind) {
      case "attempt":
        await startRound(run, state, base, step);
        break;
      case "escalate": {
        // The combined proof or the review finds the same, and asks a person.
        const work = approvableWork(state);
        if (work) await integrate(run, state, work);
        break;
      }
      case "skip":
        run.record({ type: "plan_made", subtask: id, base, subtasks: [], budget: state.budget, notes: run.plan.notes });
        break;
      case "replan":
        return [...openFindings(state), ...(step.findings ?? [])];
      case "stop": {
        // If nothing is integrated yet, the best attempt is kept on the epic's branch.
        const commit =
          run.plan.head === run.plan.base ? closestToPassing(currentAttempts(state))?.result.commit : undefined;
        throw new EpicStopped({ findings: openFindings(state), ...step.stop, ...(commit && { commit }) });
      }
    }
  }
}

/** Returns the commit that the subtask's work so far lies on, or undefined if it has none. */
function chooseBase(state: SubtaskState): string | undefined {
  const { reopened, interrupted } = state;
  return reopened?.repairBase ?? lastAttempt(state)?.attempt.base ?? reopened?.startedOn ?? interrupted?.base;
}

/** Lets the `next` taps choose a step. A step that the budgets don't allow is replaced by the default one. */
async function nextStep(run: EpicRun, state: SubtaskState, base: string): Promise<Step> {
  const { subtask, tried, reopened, reported } = state;
  const { maxEpicRetries } = run.context;
  const findings = openFindings(state);
  const left = run.attemptsLeft(state);
  const plansLeft = (maxEpicRetries ?? 1) - run.progress.plansDropped;
  const allowed = {
    attempt: left > 0,
    escalate: approvableWork(state) !== undefined,
    replan: plansLeft > 0,
    skip: tried.length === 0 && run.plan.subtasks.some(({ integrated }) => integrated),
    stop: true,
  };

  const message = `${subtask.id} used all its attempts under this plan (${countRounds(state)}). ${findings[0]?.message ?? ""}`;
  let fallback: Step = { kind: "stop", stop: { kind: "shelved", cause: "attempts.exhausted", message } };
  if (allowed.attempt) fallback = { kind: "attempt", role: "worker", count: 1, from: reopened?.from ?? base };
  else if (allowed.escalate) fallback = { kind: "escalate" };
  const asksForPlan = fallback.kind === "stop" && maxEpicRetries !== undefined && allowed.replan;

  const { step } = await run.host.dispatcher.waterfall(
    "next",
    {
      epic: run.epic,
      subtask,
      base,
      tried,
      last: lastAttempt(state),
      findings,
      newFindings: notAmong(reported, findings),
      canEscalate: allowed.escalate,
      attemptsLeft: left,
      plansLeft,
      step: asksForPlan ? { kind: "replan" } : fallback,
    },
    run.call(subtask.id),
  );
  return allowed[step.kind] ? step : fallback;
}

/** Puts an attempt's work on the epic's branch. A text conflict sends it back to a worker. */
function integrate(
  run: EpicRun,
  { subtask, reopened }: SubtaskState,
  { attempt, result }: AttemptRecord,
): Promise<void> {
  const { repository } = run.host;
  return run.integrationQueue(async () => {
    const onto = reopened?.repairBase ?? run.plan.head;
    const { tree, conflicts } = await repository.combine(attempt.base, result.commit, onto);
    if (conflicts.length > 0) {
      const message = "Another subtask changed the same lines.";
      const fix = "Make the change again, on top of its work.";
      const findings = conflicts.map((file) =>
        finding("merge_conflict", "fail", message, { check: "merge", file, fix }),
      );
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
