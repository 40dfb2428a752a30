import type { Proven } from "../contracts/hooks.js";
import { EpicStopped } from "../errors.js";
import { unwaived } from "../schema/receipt.js";
import { listBranchesMovedByOthers } from "../state/branches.js";
import { type EpicRun, stop } from "./epic-run.js";
import { requestRepair } from "./repair.js";
import { blocking, notAmong } from "./subtask-state.js";

/** Runs the `review` hook, once for each version of the work. Returns false if the work went back to a worker. */
export async function review(run: EpicRun, proven: Proven): Promise<boolean> {
  const { head } = run.plan;
  const standing = await findStandingReview(run);
  if (run.plan.review?.head !== head) {
    const { findings, not_checked } = standing ?? (await askReviewers(run, proven));
    run.record({ type: "review_finished", head, findings, not_checked });
  }
  const open = unwaived(run.plan.review?.findings ?? [], proven.receipt.waivers);
  if (open.length === 0) return true;
  await requestRepair(run, open, { base: proven.base, from: proven.commit, areNew: !standing });
  return false;
}

/**
 * Returns the earlier review if the worker answered its objections by changing nothing. They then go to a person,
 * because asking again could give another answer by chance.
 */
async function findStandingReview({ host, plan }: EpicRun) {
  const objections = blocking(plan.earlierReview?.findings ?? []);
  if (objections.length === 0 || objections.some(({ severity }) => severity !== "review")) return undefined;
  const { from, findings = [] } =
    plan.subtasks.find(({ subtask }) => subtask.id === plan.lastIntegrated)?.reopened ?? {};
  if (!from || notAmong(objections, findings).length > 0) return undefined;
  const { read } = host.repository;
  return (await read.resolveTree(from)) === (await read.resolveTree(plan.head)) ? plan.earlierReview : undefined;
}

async function askReviewers(run: EpicRun, proven: Proven) {
  const { answers, failures } = await run.host.dispatcher.all("review", proven, run.call());
  if (failures.length > 0) throw failures.find((failure) => failure instanceof EpicStopped) ?? failures[0];
  const findings = answers.flatMap(({ plugin, answer }) => answer.findings.map((one) => ({ ...one, check: plugin })));
  const not_checked = answers.flatMap(({ answer }) => answer.not_checked);
  if (!answers.some(({ answer }) => answer.reviewed))
    not_checked.push({ what: "review", why: "no model reviewed this change" });
  const unknown = findings.find(({ severity }) => severity === "unknown");
  // Not stored, so that the next run asks again.
  if (unknown)
    throw stop({
      kind: "error",
      cause: "review.unknown",
      message: `${unknown.check} could not judge the change. ${unknown.message}`,
      findings,
    });
  return { findings, not_checked };
}

/** Adds the reviewers' findings to the receipt. */
export function withReview(run: EpicRun, { receipt, ...proven }: Proven): Proven {
  const { findings = [], not_checked = [] } = run.plan.review ?? {};
  return {
    ...proven,
    receipt: {
      ...receipt,
      findings: [...receipt.findings, ...findings],
      not_checked: [...receipt.not_checked, ...not_checked],
    },
  };
}

/** Throws an escalation if the work needs a person's approval, and this exact version doesn't have it. */
export async function awaitApproval(run: EpicRun, proven: Proven): Promise<void> {
  const { head, approval, branch } = run.plan;
  if (approval?.head === head) {
    if (!branch || !(await listBranchesMovedByOthers(run.host.repository)).has(branch)) return;
    throw stop({
      kind: "escalated",
      cause: "approval.branch_changed",
      message: `${branch} was changed after Forge built it, and an approval would land only Forge's own work.`,
      findings: [],
      commit: head,
    });
  }
  const hold =
    (await run.host.dispatcher.first("approve", withReview(run, proven), run.call()))?.answer ??
    (await findBuiltInHold(run));
  if (hold)
    throw stop({
      kind: "escalated",
      cause: `approval.${hold.cause ?? "required"}`,
      message: `It is proven, and waits for approval: ${hold.wait}`,
      findings: [],
      commit: head,
    });
}

async function findBuiltInHold({ host, plan }: EpicRun): Promise<{ wait: string; cause: string } | undefined> {
  const { read } = host.repository;
  if (host.config.approval.mode === "manual") return { wait: "approval.mode is manual.", cause: "manual" };
  const isRejected = plan.rejected && (await read.resolveTree(plan.rejected)) === (await read.resolveTree(plan.head));
  return isRejected ? { wait: "you rejected it, and the worker changed nothing.", cause: "rejected" } : undefined;
}
