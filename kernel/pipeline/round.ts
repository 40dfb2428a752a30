import { randomUUID } from "node:crypto";
import type { Step } from "../contracts/hooks.js";
import { settleAll } from "../process/deadline.js";
import { clip } from "../process/output.js";
import { takeBaseline } from "../proof/run-tests.js";
import { Demands } from "../schema/receipt.js";
import type { EpicRun } from "./epic-run.js";
import { execute } from "./execute.js";
import { renderPrompt } from "./prompt.js";
import { countRounds, lastAttempt, openFindings, type SubtaskState } from "./subtask-state.js";

const DIFF_IN_PROMPT = 24_000;

/** Starts `step.count` attempts side by side, each from a fresh context. */
export async function startRound(
  run: EpicRun,
  state: SubtaskState,
  base: string,
  step: Extract<Step, { kind: "attempt" }>,
): Promise<void> {
  const { host, epic, plan } = run;
  const { subtask } = state;
  const isRepair = state.reopened?.repairBase !== undefined;
  const whole = isRepair || plan.subtasks.length === 1;
  const sum = (key: "max_lines" | "max_files") => plan.subtasks.reduce((total, { budget }) => total + budget[key], 0);
  const size = isRepair ? { max_lines: sum("max_lines"), max_files: sum("max_files") } : state.budget;
  const number = countRounds(state) + 1;
  const seconds = host.secondsFor(step.role === "fixer" ? "fixer" : "worker");
  const gates = {
    size,
    whole,
    seconds,
    demands: whole ? run.demands : Demands.parse({ changes_tests: epic.changes_tests }),
  };

  const from = state.interrupted?.base === base ? state.interrupted.commit : step.from;
  const previous = lastAttempt(state) ?? state.tried.at(-1) ?? state.draft;
  const [since, earlier] = from !== base ? [base, from] : [previous?.attempt.base, previous?.result.commit];
  const diff = since && earlier && clip(await host.repository.diff(since, earlier), DIFF_IN_PROMPT);
  const findings = [...openFindings(state), ...run.progress.carried];
  const request = {
    role: step.role,
    epic,
    subtask,
    commit: from,
    budget: size,
    notes: plan.notes,
    findings,
    sections: [],
  };
  const prompt = await renderPrompt(
    host,
    { ...request, earlier: diff ? { diff, kept: from !== base } : undefined },
    run.signal,
  );

  // A worker mostly waits on its model, which leaves the machine free.
  if (host.config.concurrency.max_test_runs > 1)
    run.inBackground((signal) => takeBaseline(host, { commit: base, memo: run.memo, signal }));
  const candidates = Array.from({ length: step.count }, () =>
    run.workers(async () => {
      await run.context.waitUntilResumed(run.signal);
      const id = `${subtask.id}-${number}-${randomUUID().slice(0, 6)}`;
      const attempt = { id, number, base, from, role: step.role, worker: host.config.worker_runtime, gates };
      host.journal.blobs.putSync(`prompt/${epic.id}/${id}`, prompt);
      run.record({ type: "attempt_started", subtask: subtask.id, attempt });
      await execute(run, { ...attempt, epic, subtask, prompt });
    }),
  );
  await settleAll(candidates);
}

/** Proves the attempts whose workers had ended when the last run did. */
export async function finishRound(run: EpicRun, { subtask, unproven }: SubtaskState): Promise<void> {
  await settleAll(
    unproven.map(({ attempt, built }) => execute(run, { ...attempt, epic: run.epic, subtask, prompt: "", built })),
  );
}
