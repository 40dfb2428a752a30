import type { AttemptRecord, Proven } from "../contracts/hooks.js";
import { readChange } from "../git/change.js";
import { readTree } from "../git/tree.js";
import { prove } from "../proof/prove.js";
import { applyRulings } from "../proof/waivers.js";
import { taskDigest } from "../schema/epic.js";
import { type Finding, finding, unwaived, withWaivers } from "../schema/receipt.js";
import { composeCommitMessage } from "./commit-message.js";
import { type EpicRun, stop } from "./epic-run.js";
import { requestRepair } from "./repair.js";
import { measure } from "./size.js";
import { blocking, integratedAttempts } from "./subtask-state.js";
import { ruleOnTestChanges } from "./waivers.js";

/**
 * Puts the integrated work on the target's tip as one commit, and proves that exact tree. Undefined if the work went
 * back to a worker or a planner.
 */
export async function proveOnTarget(run: EpicRun): Promise<Proven | undefined> {
  const { host, epic, plan, signal, memo, demands } = run;
  const { repository } = host;
  const base = await run.tip();
  const { tree, conflicts } = await repository.combine(plan.base, plan.head, base);
  const sign = await repository.signsCommits();
  const message = await composeCommitMessage(run, base);
  const commit = await repository.commit(tree, [base], message, {
    sign: sign && conflicts.length === 0,
  });
  if (conflicts.length > 0) {
    await handleConflicts(run, conflicts, { base, commit });
    return undefined;
  }
  if (base !== plan.base && tree === (await repository.read.resolveTree(base)))
    throw stop({
      kind: "escalated",
      cause: "target.already_has_work",
      message: `${run.context.target} already holds this work, and Forge did not put it there.`,
    });

  const attempts = integratedAttempts(plan.subtasks);
  const task = run.withUsersNotes(epic);
  const proof = await prove(host, { epic: epic.id, task, base, head: commit, demands, memo, signal });
  const findings = [...proof.findings, ...oversizeIn(attempts)];
  const approved = plan.approval?.head === plan.head ? plan.approval.waivers : [];
  const unruled = withWaivers({ ...proof, findings, task_digest: taskDigest(run.spec) }, approved);
  const receipt = applyRulings(unruled, await ruleOnTestChanges(run, unwaived(findings, approved)));
  run.record({ type: "merge_baseline", receipt });
  if (receipt.verdict !== "pass") {
    await requestRepair(run, unwaived(receipt.findings, receipt.waivers), { base, from: commit });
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

/** Has a worker resolve the conflicts if git marked them all. Otherwise the epic is planned again. */
async function handleConflicts(
  run: EpicRun,
  files: string[],
  { base, commit }: { base: string; commit: string },
): Promise<void> {
  const { target } = run.context;
  const describe = (message: string, fix: string) =>
    files.map((file) => finding("merge_conflict", "fail", message, { check: "merge", file, fix }));
  const tree = await readTree(run.host.repository, commit);
  const texts = await tree.readAll(files);
  if (texts.every((text) => text?.includes("<<<<<<< "))) {
    const findings = describe(
      `${target} moved, and changed the same lines.`,
      "Resolve the conflict, keeping both sides' intent.",
    );
    return requestRepair(run, findings, { base, from: commit });
  }
  // Git marks no conflict in a deleted, binary or moved file, so nothing could show that a repair resolved it.
  const findings = describe(
    `${target} moved, and changed or removed this file too.`,
    "Build the epic again on the current code.",
  );
  run.record({ type: "plan_dropped", findings });
}

/** The size limit applies to each subtask, so these findings come from the attempts and not from the combined tree. */
function oversizeIn(attempts: readonly AttemptRecord[]): Finding[] {
  return attempts.flatMap(({ result }) => result.findings.filter(({ code }) => code === "oversize"));
}
