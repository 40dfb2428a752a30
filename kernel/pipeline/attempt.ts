import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { AnswerOf, Job } from "../contracts/hooks.js";
import type { Memo, ProofRequest } from "../contracts/proof.js";
import type { AttemptContext } from "../contracts/services.js";
import type { Site } from "../contracts/site.js";
import { PluginFailed } from "../errors.js";
import type { Dispatcher } from "../host/dispatcher.js";
import type { Host } from "../host/host.js";
import { withInnermostDeadlinePaused } from "../process/deadline.js";
import { prove } from "../proof/prove.js";
import { type Attempt, type AttemptResult, type WorkerOutput, WorkerReport } from "../schema/attempt.js";
import { Claim } from "../schema/epic.js";
import { type Finding, finding, type Receipt } from "../schema/receipt.js";
import { createFormatter } from "./format.js";
import { checkSize } from "./size.js";
import { blocking } from "./subtask-state.js";

const FAILURE_CODES = { threw: "worker_failed", timeout: "worker_timeout", contract: "report_malformed" };

export const attemptRef = (epic: string, id: string): string => `refs/forge/attempts/${epic}/${id}`;

/** The ref that holds the files of a worker that was interrupted. */
export const unfinishedRef = (epic: string, id: string): string => attemptRef(epic, `${id}-unfinished`);

/** Runs the worker, unless it has run already. Then measures and proves the commit that it left. */
export async function runAttempt(host: Host, attempt: Attempt, context: AttemptContext): Promise<AttemptResult> {
  const built = attempt.built ?? (await runWorker(host, attempt, context));
  if (!attempt.built) await context.onBuilt(built);
  return judge(host, attempt, built, context);
}

async function judge(
  host: Host,
  attempt: Attempt,
  built: WorkerOutput,
  context: AttemptContext,
): Promise<AttemptResult> {
  const { commit, claim, failure } = built;
  if (!claim)
    return { ...built, findings: [failure ?? finding("worker_failed", "fail", "The worker gave no report.")] };
  if (claim.status !== "done") {
    const message = `The worker says "${claim.status}": ${claim.summary?.trim() || "It gave no reason."}`;
    return { ...built, findings: [workerFailure(`worker_${claim.status}`, message)] };
  }

  const { size, findings } = await checkSize(host, attempt, commit);
  if (!size) return { ...built, findings };
  const receipt = await proveAttempt(host, attempt, { head: commit, claim }, context);
  return { ...built, size, receipt, findings: [...receipt.findings, ...findings] };
}

function proveAttempt(
  host: Host,
  { epic, base, from, gates: { demands, whole } }: Attempt,
  work: Pick<ProofRequest, "head" | "tree" | "claim">,
  { signal, memo }: Pick<AttemptContext, "signal" | "memo">,
): Promise<Receipt> {
  return prove(host, { epic: epic.id, base, from, demands, whole, memo, signal, ...work });
}

/** A job's `check`. If nothing fails, its test runs are cached, so that the attempt's own proof doesn't repeat them. */
async function checkFiles(
  host: Host,
  attempt: Attempt,
  tree: string,
  { signal, memo }: AttemptContext,
): Promise<Finding[]> {
  const runs: Memo = new Map(memo);
  const { verdict, findings } = await proveAttempt(host, attempt, { head: null, tree }, { signal, memo: runs });
  if (verdict === "pass" || verdict === "review") for (const [key, run] of runs) memo?.set(key, run);
  return findings;
}

/** Runs the worker in a worktree that is set up, and commits the files that it leaves. */
function runWorker(host: Host, attempt: Attempt, context: AttemptContext): Promise<WorkerOutput> {
  const { epic, subtask, id, from, number } = attempt;
  // A linter may take minutes to install. A folder or a pattern may hold files of any language.
  const namesFiles = subtask.files.length > 0 && subtask.files.every((path) => /\w\.\w+$/.test(path));
  const request = {
    purpose: "work",
    commit: from,
    ready: true,
    linters: namesFiles ? subtask.files : true,
    salvageTo: unfinishedRef(epic.id, id),
    signal: context.signal,
  };
  return host.withSite(request, async (site) => {
    await mkdir(join(site.root, ".forge"), { recursive: true });
    const formatted = createFormatter(host, site, attempt.base, context);
    const check: Job["check"] = ({ notes } = {}) =>
      withInnermostDeadlinePaused(async () => {
        const findings = await checkFiles(host, attempt, await formatted(), context);
        return notes ? findings : blocking(findings);
      });
    const commitWork = async (tree: string) => {
      const commit = await host.repository.commit(tree, [from], `${epic.id}/${subtask.id}: attempt ${number}`);
      await host.repository.git(["update-ref", attemptRef(epic.id, id), commit]);
      return commit;
    };
    let kept: { tree: string; report: AnswerOf<"build"> } | undefined;
    const keep: Job["keep"] = async (report) => {
      kept = { tree: await formatted(), report: WorkerReport.parse(report) };
    };

    const report = await callWorker(host.dispatcher, { ...site, attempt, formatted, check, keep }, context);
    if (!existsSync(site.root))
      return {
        commit: from,
        failure: workerFailure("worker_failed", "The worker removed its own folder.", "Work inside it."),
      };

    const claimsDone = !(report instanceof PluginFailed) && report.status === "done";
    const commit = await commitWork(await (claimsDone ? formatted() : site.snapshot()));
    const output = { commit, ...(await readReport(report, site)) };
    if (!kept || blocking((await judge(host, attempt, output, context)).findings).length === 0) return output;
    const earlier = await readReport(kept.report, site);
    return { commit: await commitWork(kept.tree), ...earlier, usage: output.usage ?? earlier.usage };
  });
}

/** A worker that throws, times out or gives a malformed report only fails its attempt, so that error is returned. */
async function callWorker(
  dispatcher: Dispatcher,
  job: Job,
  { signal, emit }: AttemptContext,
): Promise<AnswerOf<"build"> | PluginFailed> {
  const { epic, subtask, gates, worker } = job.attempt;
  const call = { signal, emit, scope: { epic: epic.id, subtask: subtask.id }, seconds: gates.seconds };
  try {
    const answered = await dispatcher.first("build", job, call);
    if (!answered) throw new Error(`No worker answers to "${worker}". Correct worker_runtime.`);
    return answered.answer;
  } catch (error) {
    if (error instanceof PluginFailed) return error;
    throw error;
  }
}

async function readReport(report: AnswerOf<"build"> | PluginFailed, site: Site): Promise<Omit<WorkerOutput, "commit">> {
  if (report instanceof PluginFailed) return { failure: workerFailure(FAILURE_CODES[report.fault], report.message) };
  const { model, usage, no_claim } = report;
  if (no_claim) return { failure: workerFailure(no_claim.code, no_claim.message), model, usage };
  const submoduleEdits = report.status === "done" ? await site.listSubmoduleEdits?.() : [];
  if (submoduleEdits?.length) {
    const message = `${submoduleEdits[0]} lies in a submodule, so an edit of it can't land.`;
    return { failure: workerFailure("submodule_edited", message, 'Do without it, or say "blocked".'), model, usage };
  }
  return { claim: Claim.parse(report), heard: report.heard, model, usage };
}

const workerFailure = (code: string, message: string, fix?: string): Finding =>
  finding(code, "fail", message, { check: "worker", ...(fix && { fix }) });
