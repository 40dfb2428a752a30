import { z } from "zod";
import type { AttemptContext } from "../contracts/services.js";
import type { Host } from "../host/host.js";
import { clip } from "../process/output.js";
import { findWaivers } from "../proof/waivers.js";
import { type Attempt, AttemptResult, WorkerOutput } from "../schema/attempt.js";
import { questionIn } from "../schema/epic.js";
import type { KernelEvent } from "../schema/events.js";
import { finding, unwaived, verdictOf, withWaivers } from "../schema/receipt.js";
import { runAttempt, unfinishedRef } from "./attempt.js";
import { type EpicRun, stop } from "./epic-run.js";
import { checkSize } from "./size.js";
import { questionOutcome } from "./talk.js";
import { ruleOnTestChanges } from "./waivers.js";

/** A question goes into every later prompt, so it must be short enough for the user to have read it all. */
const QUESTION_LENGTH = 1000;

/** Runs one attempt, here or through the `executor` service, and records its result. */
export async function execute(run: EpicRun, attempt: Attempt): Promise<void> {
  const { host, signal } = run;
  const { id } = attempt;
  const subtask = attempt.subtask.id;
  const context: AttemptContext = {
    signal,
    emit: (event) => host.emit({ attempt: id, ...event, epic: run.epic.id, subtask }),
    onBuilt: (built) => run.record({ type: "attempt_built", subtask, id, built: WorkerOutput.parse(built) }),
  };
  const judged = host.services.has("executor")
    ? await runWithExecutor(host, attempt, context)
    : await runLocally(run, attempt, context);
  const question = questionIn(judged.claim);
  // The attempt stays unjudged, so after a crash the question is asked again without running the worker.
  if (question) throw stop(questionOutcome("worker", [clip(question, QUESTION_LENGTH)]));
  const result = await applyWaivers(run, judged);
  const verdict = verdictOf(result.findings);
  const events: KernelEvent[] = [...toAlarmEvents(attempt, result), { type: "attempt_finished", id, verdict, result }];
  run.record(...events.map((event) => ({ ...event, subtask })));
  const unknown = result.findings.filter(({ severity }) => severity === "unknown");
  if (verdict === "unknown")
    throw stop({
      kind: "error",
      cause: "proof.unknown",
      message: `The proof could not be run. ${unknown[0]?.message}`,
      findings: unknown,
    });
}

/** If the worker is interrupted, the files that it left are recorded for the next attempt. */
async function runLocally(run: EpicRun, attempt: Attempt, context: AttemptContext): Promise<AttemptResult> {
  const { id, epic, subtask } = attempt;
  try {
    return await runAttempt(run.host, attempt, { ...context, memo: run.memo });
  } catch (error) {
    const commit = await run.host.repository.read.resolveCommit(unfinishedRef(epic.id, id));
    if (commit) run.record({ type: "attempt_interrupted", subtask: subtask.id, id, commit });
    throw error;
  }
}

async function applyWaivers(run: EpicRun, result: AttemptResult): Promise<AttemptResult> {
  const waivers = findWaivers(result.findings, await ruleOnTestChanges(run, result.findings));
  if (waivers.length === 0) return result;
  const open = unwaived(result.findings, waivers);
  const findings = result.findings.filter((one) => one.severity === "note" || open.includes(one));
  return { ...result, findings, receipt: result.receipt && withWaivers(result.receipt, waivers) };
}

/**
 * An executor's result is only a claim, so it gets no memo. The size is measured here, and the tree that lands is
 * proven here.
 */
async function runWithExecutor(host: Host, attempt: Attempt, context: AttemptContext): Promise<AttemptResult> {
  const executor = await host.use("executor");
  const checked = AttemptResult.safeParse(await executor.run(structuredClone(attempt), context));
  const { data: result } = checked;
  if (!result || (await host.repository.read.resolveCommit(result.commit)) !== result.commit) {
    const fault = checked.error ? z.prettifyError(checked.error) : "its commit is not the id of one in the repository";
    return {
      commit: attempt.from,
      findings: [finding("report_malformed", "fail", `The executor's answer is malformed: ${fault}`)],
    };
  }
  if (verdictOf(result.findings) === "fail") return result;
  const { size, findings } = await checkSize(host, attempt, result.commit);
  return { ...result, size, findings: [...result.findings.filter(({ code }) => code !== "oversize"), ...findings] };
}

function toAlarmEvents({ worker, gates }: Attempt, { findings, model, size }: AttemptResult): KernelEvent[] {
  return findings.flatMap(({ code, message }): KernelEvent[] => {
    if (code === "completion_mismatch") return [{ type: "completion_mismatch", worker, model, message }];
    if (code === "report_malformed") return [{ type: "subtask_result_contract_violation", message }];
    if (code === "size_unmeasured") return [{ type: "lines_changed_measurement_failed", error: message }];
    return code === "oversize" && size ? [{ type: "diff_preflight_reject", ...size, budget: gates.size }] : [];
  });
}
