import { readChange } from "../git/change.js";
import { readTree } from "../git/tree.js";
import type { Proven } from "../host/hooks.js";
import { prove } from "../proof/prove.js";
import { finding } from "../proof/trial.js";
import { unwaived } from "../schema/receipt.js";
import { type EpicRun, stop } from "./epic-run.js";
import { sendBack } from "./send-back.js";
import { EPIC_TRAILER } from "./trailers.js";

const MOVED_AWAY =
  "The target moved, and changed or removed this file too. Build the epic anew on it as it now stands.";

/** Puts the gathered work on the target's tip as one commit, and proves that exact tree. Nothing, where it was sent back. */
export async function proveOnTarget(run: EpicRun): Promise<Proven | undefined> {
  const { host, epic, plan, signal, memo, demands } = run;
  const { repository } = host;
  const base = await run.tip();
  const { tree, conflicts } = await repository.combine(plan.base, plan.head, base);
  const sign = (await repository.ask(["config", "--type=bool", "commit.gpgSign"])) === "true";
  const commit = await repository.commit(tree, [base], messageOf(run), { sign: sign && conflicts.length === 0 });
  if (conflicts.length > 0) {
    const message = `${run.shift.target} moved, and changed the same lines. Resolve the conflict, keeping both sides' intent.`;
    const findings = conflicts.map((file) => finding("merge_conflict", "fail", message, { check: "merge", file }));
    const texts = await (await readTree(repository, tree)).readAll(conflicts);
    // Git marks no conflict over a deleted, binary or displaced file, so nothing could show that a repair resolved it.
    if (texts.every((text) => text?.includes("<<<<<<< "))) await sendBack(run, findings, { base, from: commit });
    else run.record({ type: "plan_dropped", findings: findings.map((one) => ({ ...one, message: MOVED_AWAY })) });
    return undefined;
  }
  if (base !== plan.base && tree === (await repository.read.treeOf(base)))
    throw stop({
      kind: "escalated",
      cause: "target.already_has_work",
      message: `${run.shift.target} already holds this work, and Forge did not put it there.`,
      advice: "Take the epic out of the backlog, or requeue it.",
    });

  const waivers = plan.approval?.head === plan.head ? plan.approval.waivers : [];
  const receipt = { ...(await prove(host, { base, head: commit, demands, waivers, memo, signal })), epic: epic.id };
  run.record({ type: "merge_baseline", receipt });
  if (receipt.verdict !== "pass") {
    await sendBack(run, unwaived(receipt.findings, waivers), { base, from: commit });
    return undefined;
  }
  return {
    epic,
    subtasks: plan.subtasks.map(({ subtask }) => subtask),
    notes: plan.notes,
    target: run.shift.target,
    base,
    commit,
    branch: plan.branch ?? "",
    change: await readChange(repository, base, commit),
    receipt,
    attempts: plan.subtasks.flatMap(({ tried, gathered }) => tried.filter(({ attempt }) => attempt.id === gathered)),
  };
}

/** Titles are kept to one line each, so that none can pose as a trailer. */
function messageOf({ epic, plan }: EpicRun): string {
  const line = (text: string) => text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  const steps =
    plan.subtasks.length > 1
      ? plan.subtasks.map(({ subtask }) => `- ${line(subtask.title || subtask.id)}\n`).join("")
      : "";
  return `${line(epic.title)}\n\n${steps && `${steps}\n`}${EPIC_TRAILER}: ${epic.id}\n`;
}
