import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Memo, ProofRequest } from "../contracts/proof.js";
import type { AttemptContext } from "../contracts/services.js";
import { PluginFailed } from "../errors.js";
import type { Host } from "../host/host.js";
import { withInnermostDeadlinePaused } from "../process/deadline.js";
import { prove } from "../proof/prove.js";
import type { Attempt, AttemptResult, WorkerOutput } from "../schema/attempt.js";
import { Claim } from "../schema/epic.js";
import { type Finding, finding, type Receipt } from "../schema/receipt.js";
import { withSite } from "../workspace/site.js";
import { createFormatter } from "./format.js";
import { checkSize } from "./size.js";

const FAILURE_CODES = { threw: "worker_failed", timeout: "worker_timeout", contract: "report_malformed" };

export const attemptRef = (epic: string, id: string): string => `refs/forge/attempts/${epic}/${id}`;

/** Where the files of a worker that was cut off are kept. */
export const unfinishedRef = (epic: string, id: string): string => attemptRef(epic, `${id}-unfinished`);

/** Has a worker build, then measures and proves what it left. */
export async function runAttempt(host: Host, attempt: Attempt, context: AttemptContext): Promise<AttemptResult> {
  const built = attempt.built ?? (await build(host, attempt, context));
  if (!attempt.built) await context.onBuilt(built);
  const { commit, claim, failure } = built;
  if (!claim)
    return { ...built, findings: [failure ?? finding("worker_failed", "fail", "The worker gave no report.")] };
  if (claim.status !== "done") {
    const words = claim.summary?.trim() || "It gave no reason.";
    return {
      ...built,
      findings: [
        finding(`worker_${claim.status}`, "fail", `The worker says "${claim.status}": ${words}`, { check: "worker" }),
      ],
    };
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

/** The runs of a check that finds no failure are kept, so that the attempt's own proof doesn't repeat them. */
async function check(host: Host, attempt: Attempt, tree: string, { signal, memo }: AttemptContext): Promise<Finding[]> {
  const runs: Memo = new Map(memo);
  const { verdict, findings } = await proveAttempt(host, attempt, { head: null, tree }, { signal, memo: runs });
  if (verdict === "pass" || verdict === "review") for (const [key, run] of runs) memo?.set(key, run);
  return findings.filter(({ severity }) => severity !== "note");
}

function build(host: Host, attempt: Attempt, context: AttemptContext): Promise<WorkerOutput> {
  const { signal, emit } = context;
  const { epic, subtask, id, from } = attempt;
  const request = {
    purpose: "work",
    commit: from,
    ready: true,
    linters: true,
    salvageTo: unfinishedRef(epic.id, id),
    signal,
  };
  return withSite(host, request, async (site) => {
    await mkdir(join(site.root, ".forge"), { recursive: true });
    const call = { signal, emit, scope: { epic: epic.id, subtask: subtask.id }, seconds: attempt.gates.seconds };
    const formatted = createFormatter(host, site, attempt.base, context);
    const job = {
      ...site,
      attempt,
      formatted,
      check: () => withInnermostDeadlinePaused(async () => check(host, attempt, await formatted(), context)),
    };
    const report = await host.dispatcher.first("build", job, call).then(
      (answered) =>
        answered?.answer ??
        Promise.reject(new Error(`No worker answers to "${attempt.worker}". Correct worker_runtime.`)),
      (error: unknown) => (error instanceof PluginFailed ? error : Promise.reject(error)),
    );
    const failed = (code: string, message: string) => finding(code, "fail", message, { check: "worker" });
    if (!existsSync(site.root))
      return { commit: from, failure: failed("worker_failed", "The worker removed its own folder. Work inside it.") };
    const commit = await host.repository.commit(
      await (report instanceof PluginFailed || report.status !== "done" ? site.snapshot() : formatted()),
      [from],
      `${epic.id}/${subtask.id}: attempt ${attempt.number}`,
    );
    await host.repository.git(["update-ref", attemptRef(epic.id, id), commit]);
    if (report instanceof PluginFailed) return { commit, failure: failed(FAILURE_CODES[report.fault], report.message) };
    const { model, usage, no_claim } = report;
    if (no_claim) return { commit, failure: failed(no_claim.code, no_claim.message), model, usage };
    const [inSubmodule] = (report.status === "done" && (await site.listSubmoduleEdits?.())) || [];
    if (!inSubmodule) return { commit, claim: Claim.parse(report), model, usage };
    const message = `${inSubmodule} lies in a submodule, so an edit of it can't land. Do without it, or say "blocked".`;
    return { commit, failure: failed("submodule_edited", message), model, usage };
  });
}
