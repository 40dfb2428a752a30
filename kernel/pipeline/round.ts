import { randomUUID } from "node:crypto";
import type { Prompt, Step } from "../contracts/hooks.js";
import type { Repository } from "../git/repository.js";
import { clip } from "../process/output.js";
import { takeBaseline } from "../proof/run-tests.js";
import type { Attempt } from "../schema/attempt.js";
import type { SizeBudget } from "../schema/epic.js";
import { Demands } from "../schema/receipt.js";
import type { EpicRun } from "./epic-run.js";
import { execute } from "./execute.js";
import { settleTogether } from "./failures.js";
import { renderPrompt } from "./prompt.js";
import { countRounds, lastAttempt, openFindings, type SubtaskState } from "./subtask-state.js";

const DIFF_IN_PROMPT = 24_000;

/** Runs `step.count` attempts at a subtask in parallel, each with a fresh context. */
export async function startRound(
  run: EpicRun,
  state: SubtaskState,
  base: string,
  { role, count, ...step }: Extract<Step, { kind: "attempt" }>,
): Promise<void> {
  // Read before the epic, so that a note which comes in between counts as unheard.
  const heard = run.host.journal.lastSeq;
  const { host, epic } = run;
  const { subtask } = state;
  const number = countRounds(state) + 1;
  const gates = chooseGates(run, state, role);
  const from = state.interrupted?.base === base ? state.interrupted.commit : step.from;
  const request: Prompt = {
    role,
    epic,
    subtask,
    commit: from,
    budget: gates.size,
    notes: run.plan.notes,
    findings: [...openFindings(state), ...run.progress.carried],
    earlier: await readEarlierWork(host.repository, state, base, from),
    sections: [],
  };
  const prompt = await renderPrompt(host, request, run.signal);

  // A worker mostly waits for its model, so the machine is free to run the baseline.
  if (host.config.concurrency.max_test_runs > 1)
    run.inBackground((signal) => takeBaseline(host, { commit: base, memo: run.memo, signal }));
  const candidates = Array.from({ length: count }, () =>
    run.workers(async () => {
      await run.context.waitUntilResumed(run.signal);
      const id = `${subtask.id}-${number}-${randomUUID().slice(0, 6)}`;
      const attempt = { id, number, base, from, role, worker: host.config.worker_runtime, gates, heard };
      host.journal.blobs.putSync(`prompt/${epic.id}/${id}`, prompt);
      run.record({ type: "attempt_started", subtask: subtask.id, attempt });
      await execute(run, { ...attempt, epic, subtask, prompt });
    }),
  );
  await settleTogether(candidates);
}

/** A repair works on the whole epic, so it gets the epic's demands and the sum of the subtasks' size limits. */
function chooseGates({ host, epic, plan, demands }: EpicRun, state: SubtaskState, role: string): Attempt["gates"] {
  const isRepair = state.reopened?.repairBase !== undefined;
  const whole = isRepair || plan.subtasks.length === 1;
  const sum = (key: keyof SizeBudget) => plan.subtasks.reduce((total, { budget }) => total + budget[key], 0);
  return {
    size: isRepair ? { max_lines: sum("max_lines"), max_files: sum("max_files") } : state.budget,
    whole,
    seconds: host.secondsFor(role === "fixer" ? "fixer" : "worker"),
    demands: whole ? demands : Demands.parse({ changes_tests: epic.changes_tests }),
  };
}

/** Returns the diff of the work that the attempt starts from, or else of the attempt before it. */
async function readEarlierWork(
  repository: Repository,
  state: SubtaskState,
  base: string,
  from: string,
): Promise<Prompt["earlier"]> {
  const kept = from !== base;
  const previous = lastAttempt(state) ?? state.tried.at(-1) ?? state.draft;
  let diff = "";
  if (kept) diff = await repository.diff(base, from);
  else if (previous) diff = await repository.diff(previous.attempt.base, previous.result.commit);
  return diff ? { diff: clip(diff, DIFF_IN_PROMPT), kept } : undefined;
}

/** Proves the attempts that an earlier run built and didn't finish proving. */
export async function finishRound(run: EpicRun, { subtask, unproven }: SubtaskState): Promise<void> {
  await settleTogether(
    unproven.map(({ attempt, built }) => execute(run, { ...attempt, epic: run.epic, subtask, prompt: "", built })),
  );
}
