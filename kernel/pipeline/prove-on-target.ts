import type { AttemptRecord, Proven } from "../contracts/hooks.js";
import { readChange } from "../git/change.js";
import { readTree } from "../git/tree.js";
import { prove } from "../proof/prove.js";
import { taskDigest } from "../schema/epic.js";
import { type Finding, finding, unwaived, withWaivers } from "../schema/receipt.js";
import { EPIC_TRAILER } from "../state/history.js";
import { type EpicRun, stop } from "./epic-run.js";
import { requestRepair } from "./repair.js";
import { measure } from "./size.js";
import { blocking, integratedAttempts } from "./subtask-state.js";
import { waiversFromTask } from "./waivers.js";

const MOVED_AWAY =
  "The target moved, and changed or removed this file too. Build the epic anew on it as it now stands.";

/** Puts the integrated work on the target's tip as one commit, and proves that exact tree. Nothing, where it was sent back. */
export async function proveOnTarget(run: EpicRun): Promise<Proven | undefined> {
  const { host, epic, plan, signal, memo, demands } = run;
  const { repository } = host;
  const base = await run.tip();
  const { tree, conflicts } = await repository.combine(plan.base, plan.head, base);
  const sign = (await repository.gitOrUndefined(["config", "--type=bool", "commit.gpgSign"])) === "true";
  const commit = await repository.commit(tree, [base], await commitMessage(run, base), {
    sign: sign && conflicts.length === 0,
  });
  if (conflicts.length > 0) {
    const message = `${run.context.target} moved, and changed the same lines. Resolve the conflict, keeping both sides' intent.`;
    const findings = conflicts.map((file) => finding("merge_conflict", "fail", message, { check: "merge", file }));
    const texts = await (await readTree(repository, tree)).readAll(conflicts);
    // Git marks no conflict over a deleted, binary or displaced file, so nothing could show that a repair resolved it.
    if (texts.every((text) => text?.includes("<<<<<<< "))) await requestRepair(run, findings, { base, from: commit });
    else run.record({ type: "plan_dropped", findings: findings.map((one) => ({ ...one, message: MOVED_AWAY })) });
    return undefined;
  }
  if (base !== plan.base && tree === (await repository.read.resolveTree(base)))
    throw stop({
      kind: "escalated",
      cause: "target.already_has_work",
      message: `${run.context.target} already holds this work, and Forge did not put it there.`,
    });

  const attempts = integratedAttempts(plan.subtasks);
  const proof = await prove(host, { epic: epic.id, base, head: commit, demands, memo, signal });
  const findings = [...proof.findings, ...oversizeIn(attempts)];
  const approved = plan.approval?.head === plan.head ? plan.approval.waivers : [];
  const waivers = [...approved, ...(await waiversFromTask(run, unwaived(findings, approved)))];
  const receipt = withWaivers({ ...proof, findings, task_digest: taskDigest(run.spec) }, waivers);
  run.record({ type: "merge_baseline", receipt });
  if (receipt.verdict !== "pass") {
    await requestRepair(run, unwaived(receipt.findings, waivers), { base, from: commit });
    return undefined;
  }
  const change = await readChange(repository, base, commit);
  return {
    epic,
    subtasks: plan.subtasks.map(({ subtask }) => subtask),
    notes: plan.notes,
    target: run.context.target,
    base,
    commit,
    branch: plan.branch ?? "",
    change,
    size: await measure(host, change),
    receipt,
    attempts,
    objections: blocking(plan.earlierReview?.findings ?? []),
  };
}

/** The size limit holds for each subtask, so the combined tree can't show it. */
function oversizeIn(attempts: readonly AttemptRecord[]): Finding[] {
  return attempts.flatMap(({ result }) => result.findings.filter(({ code }) => code === "oversize"));
}

async function commitMessage({ host, spec, epic, plan, progress }: EpicRun, base: string): Promise<string> {
  const subtasks = plan.subtasks.map(({ subtask }) => subtask);
  const { subject, body, trailers } = host.services.has("commit-message")
    ? await (await host.use("commit-message"))({ epic: spec, intake: progress.intake, subtasks, base })
    : { subject: epic.title, body: "", trailers: [] };
  const paragraphs = [
    subject.replace(/[\s\p{Cc}]+/gu, " ").trim(),
    // Quoted, so that no line of a task can pose as one of Forge's trailers.
    body.trim().replace(/^(?=\s*Forge-\w+:)/gim, "> "),
    [`${EPIC_TRAILER}: ${epic.id}`, ...trailers].join("\n"),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
