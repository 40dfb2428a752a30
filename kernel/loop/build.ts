import { EpicStopped } from "../errors.js";
import type { Tried } from "../host/hooks.js";
import { finding } from "../proof/trial.js";
import type { Finding } from "../schema/receipt.js";
import { moveBranch } from "./branch.js";
import { type EpicRun, stop } from "./epic-run.js";
import { answers, attemptsLeft, best, defaultStep, has, lastOf, openFindings } from "./next.js";
import { splitAgain } from "./plan.js";
import type { SubtaskState } from "./progress.js";
import { finishRound, startRound } from "./round.js";

/** The subtasks that haven't started, and whose dependencies are all in. */
export function readySubtasks(states: readonly SubtaskState[], started: ReadonlySet<string>): string[] {
  const gathered = new Set(states.filter((state) => state.gathered).map(({ subtask }) => subtask.id));
  return states
    .map(({ subtask }) => subtask)
    .filter(
      ({ id, depends_on }) => !gathered.has(id) && !started.has(id) && depends_on.every((other) => gathered.has(other)),
    )
    .map(({ id }) => id);
}

/** Builds every subtask, each as soon as it can start. Returns the findings that call for a new plan, if any do. */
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
  if (failures.length > 0) throw together(failures);
  return replan;
}

/** Two failures never overwrite each other. */
function together(failures: unknown[]): unknown {
  const stops = failures.filter((failure) => failure instanceof EpicStopped);
  const [first] = stops.toSorted((a, b) => Number(b.stop.kind === "error") - Number(a.stop.kind === "error"));
  if (!first || stops.length < failures.length) return failures.find((failure) => !(failure instanceof EpicStopped));
  const message = [...new Set(stops.map((one) => one.message))].join("\n");
  const findings = stops.flatMap((one) => one.stop.findings ?? []);
  return new EpicStopped(
    { ...first.stop, message, findings },
    { endsRun: stops.some(({ options }) => options.endsRun) },
  );
}

/** Works on one subtask until it is gathered, split, or given up. */
async function buildSubtask(run: EpicRun, id: string): Promise<Finding[] | undefined> {
  const { host, epic } = run;
  for (;;) {
    run.signal.throwIfAborted();
    const state = run.plan.subtasks.find(({ subtask }) => subtask.id === id);
    if (!state || state.gathered) return undefined;
    const [winner, last] = [best(answers(state)), lastOf(state)];
    if (state.unproven.length > 0 && winner?.verdict !== "pass") {
      await finishRound(run, state);
      continue;
    }

    const left = attemptsLeft(state, host.config.quality_gates.max_attempts);
    // Work that only a person can clear is gathered too: the combined proof finds it again, and asks them.
    if (winner?.verdict === "pass" || (winner?.verdict === "review" && (left <= 0 || has(last, "worker_blocked")))) {
      await gather(run, state, winner);
      continue;
    }
    if (last && has(last, "oversize") && (await splitAgain(run, state, last))) return undefined;

    const { repair } = state.reopened ?? {};
    const base = repair?.base ?? last?.attempt.base ?? run.plan.head;
    const plansLeft = (run.shift.maxEpicRetries ?? 1) - run.progress.plansDropped;
    const fallback = defaultStep(state, repair?.from ?? base, left, false);
    const proposed = defaultStep(
      state,
      repair?.from ?? base,
      left,
      run.shift.maxEpicRetries !== undefined && plansLeft > 0,
    );
    const findings = openFindings(state);
    const decision = {
      epic,
      subtask: state.subtask,
      base,
      tried: state.tried,
      findings,
      attemptsLeft: left,
      plansLeft,
      step: proposed,
    };
    const { step: wanted } = await host.dispatcher.waterfall("next", decision, run.call(id));
    // The kernel holds the budgets.
    const step =
      (wanted.kind === "attempt" && left <= 0) || (wanted.kind === "replan" && plansLeft <= 0) ? fallback : wanted;
    if (step.kind === "replan") return [...findings, ...(step.findings ?? [])];
    if (step.kind === "attempt") await startRound(run, state, base, step);
    else {
      // The branch is kept, with the best that there is.
      const kept = last && run.plan.head === run.plan.base ? { commit: last.result.commit } : {};
      throw new EpicStopped({ findings, ...step.stop, ...kept });
    }
  }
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

/** Sends the epic's combined work back to a worker, or to a person where only they can clear it. */
export async function sendBack(
  run: EpicRun,
  findings: Finding[],
  repair: { base: string; from: string },
): Promise<void> {
  const { plan, host } = run;
  const unknown = findings.filter(({ severity }) => severity === "unknown");
  const fails = findings.some(({ severity }) => severity === "fail");
  if (!fails && unknown[0])
    throw stop({
      kind: "error",
      cause: "proof.unknown",
      message: `The change could not be judged. ${unknown[0].message}`,
      findings,
    });
  const named = plan.subtasks.find(({ subtask }) => findings.some((one) => one.subtask === subtask.id));
  const state = named ?? plan.subtasks.find(({ subtask }) => subtask.id === plan.lastGathered);
  const wasRefusedBefore = plan.subtasks.some(({ tried, gathered }) =>
    tried.some(({ attempt, verdict }) => attempt.id === gathered && verdict === "review"),
  );
  const needsPerson =
    !fails &&
    (wasRefusedBefore ||
      plan.approval?.head === plan.head ||
      !state ||
      attemptsLeft(state, host.config.quality_gates.max_attempts) <= 0);
  if (needsPerson || !state)
    throw stop({
      kind: "escalated",
      cause: "review.needs_person",
      message: `A person must decide. ${findings[0]?.message}`,
      findings,
      commit: plan.head,
    });
  const tests = Object.assign({}, ...findings.map((one) => one.tests));
  const tree = Object.keys(tests).length > 0 && (await host.repository.edit(repair.from, tests));
  const from = tree
    ? await host.repository.commit(tree, [repair.from], "Add the tests that the review asks for")
    : repair.from;
  await host.repository.git(["update-ref", `refs/forge/attempts/${run.epic.id}/repair`, from]);
  run.record({ type: "subtask_reopened", subtask: state.subtask.id, findings, repair: { base: repair.base, from } });
}
