import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Step, Tried } from "../host/hooks.js";
import { allEnded } from "../process/deadline.js";
import { clip } from "../process/output.js";
import { takeBaseline } from "../proof/projects.js";
import { finding } from "../proof/trial.js";
import { type Attempt, AttemptResult, Built } from "../schema/attempt.js";
import type { KernelEvent } from "../schema/events.js";
import { Demands, verdictOf } from "../schema/receipt.js";
import { type AttemptContext, runAttempt } from "./attempt.js";
import { type EpicRun, stop } from "./epic-run.js";
import { lastOf, openFindings, roundsOf } from "./next.js";
import type { SubtaskState } from "./progress.js";
import { renderPrompt } from "./prompt.js";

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
  const isRepair = state.reopened?.repair !== undefined;
  const whole = isRepair || plan.subtasks.length === 1;
  const sum = (key: "max_lines" | "max_files") => plan.subtasks.reduce((total, { budget }) => total + budget[key], 0);
  const size = isRepair ? { max_lines: sum("max_lines"), max_files: sum("max_files") } : state.budget;
  const number = roundsOf(state) + 1;
  const seconds = host.secondsFor(step.role === "fixer" ? "fixer" : "worker");
  const gates = {
    size,
    whole,
    seconds,
    demands: whole ? run.demands : Demands.parse({ changes_tests: epic.changes_tests }),
  };

  const previous = lastOf(state) ?? state.tried.at(-1);
  const [since, earlier] = step.from !== base ? [base, step.from] : [previous?.attempt.base, previous?.result.commit];
  const diff = since && earlier && clip(await host.repository.diff(since, earlier), DIFF_IN_PROMPT);
  const findings = [...openFindings(state), ...run.progress.carried];
  const request = {
    role: step.role,
    epic,
    subtask,
    commit: step.from,
    budget: size,
    notes: plan.notes,
    findings,
    sections: [],
  };
  const prompt = await renderPrompt(
    host,
    { ...request, earlier: diff ? { diff, kept: step.from !== base } : undefined },
    run.signal,
  );

  // A worker mostly waits on its model, which leaves the machine free.
  if (host.config.concurrency.max_test_runs > 1)
    run.meanwhile((signal) => takeBaseline(host, { commit: base, memo: run.memo, signal }));
  const candidates = Array.from({ length: step.count }, () =>
    run.workers(async () => {
      await run.shift.unpaused(run.signal);
      const id = `${subtask.id}-${number}-${randomUUID().slice(0, 6)}`;
      const attempt = { id, number, base, from: step.from, role: step.role, worker: host.config.worker_runtime, gates };
      host.journal.blobs.putSync(`prompt/${epic.id}/${id}`, prompt);
      run.record({ type: "attempt_started", subtask: subtask.id, attempt });
      await execute(run, { ...attempt, epic, subtask, prompt });
    }),
  );
  await allEnded(candidates);
}

/** Proves the attempts whose workers had ended when the last run did. */
export async function finishRound(run: EpicRun, { subtask, unproven }: SubtaskState): Promise<void> {
  await allEnded(
    unproven.map(({ attempt, built }) => execute(run, { ...attempt, epic: run.epic, subtask, prompt: "", built })),
  );
}

async function execute(run: EpicRun, attempt: Attempt): Promise<void> {
  const { host, signal, memo } = run;
  const { id } = attempt;
  const subtask = attempt.subtask.id;
  const context: AttemptContext = {
    signal,
    emit: (event) => host.emit({ attempt: id, ...event, epic: run.epic.id, subtask }),
    onBuilt: (built) => run.record({ type: "attempt_built", subtask, id, built: Built.parse(built) }),
  };
  // An executor gets no memo: what it says is a claim, and the tree that lands is proven here.
  const answer = host.services.has("executor")
    ? await (await host.use("executor")).run(structuredClone(attempt), context)
    : await runAttempt(host, attempt, { ...context, memo });
  const checked = AttemptResult.safeParse(answer);
  const isPresent = checked.success && (await host.repository.read.commitOf(checked.data.commit));
  const fault = checked.error ? z.prettifyError(checked.error) : "its commit is not in the repository";
  const result = isPresent
    ? checked.data
    : {
        commit: attempt.from,
        findings: [finding("report_malformed", "fail", `The executor's answer is malformed: ${fault}`)],
      };
  const verdict = verdictOf(result.findings);
  run.record(
    ...[...alarmsOf(attempt, result), { type: "attempt_finished" as const, id, verdict, result }].map((event) => ({
      ...event,
      subtask,
    })),
  );
  const unknown = result.findings.filter(({ severity }) => severity === "unknown");
  if (verdict === "unknown")
    throw stop({
      kind: "error",
      cause: "proof.unknown",
      message: `The proof could not be run. ${unknown[0]?.message}`,
      findings: unknown,
    });
}

function alarmsOf({ worker, gates }: Attempt, { findings, model, size }: Tried["result"]): KernelEvent[] {
  return findings.flatMap(({ code, message }): KernelEvent[] => {
    if (code === "completion_mismatch") return [{ type: "completion_mismatch", worker, model, message }];
    if (code === "report_malformed") return [{ type: "subtask_result_contract_violation", message }];
    if (code === "size_unmeasured") return [{ type: "lines_changed_measurement_failed", error: message }];
    return code === "oversize" && size ? [{ type: "diff_preflight_reject", ...size, budget: gates.size }] : [];
  });
}
