import type { Proven } from "../contracts/hooks.js";
import { EpicStopped, messageOf } from "../errors.js";
import { stepNames } from "../proof/conclude.js";
import { taskDigest } from "../schema/epic.js";
import type { Receipt } from "../schema/receipt.js";
import { EPIC_TRAILER } from "../state/history.js";
import { addReceipt, readReceipt, writeReceipt } from "../state/notes.js";
import { cancelledOutcome } from "../state/view.js";
import { attemptRef } from "./attempt.js";
import { moveBranch } from "./branch.js";
import { type EpicRun, stop } from "./epic-run.js";
import { proveAgain } from "./prove-again.js";
import { proveOnTarget } from "./prove-on-target.js";
import { withReview } from "./review.js";

/** The only evidence from which `done` is written. Nothing outside this file can make one. */
class Landing {
  /** Makes the type nominal: an object of the same shape is no `Landing`. */
  declare private readonly seenInGit: true;

  private constructor(
    readonly commit: string,
    readonly receipt: Receipt,
  ) {}

  /**
   * Returns a landing only if the receipt passes, and `claimed` is a new commit on the target with the tree that it
   * proved.
   */
  static async confirm(run: EpicRun, receipt: Receipt, claimed: string | null): Promise<Landing | undefined> {
    const { read } = run.host.repository;
    const commit = claimed && /^[0-9a-f]{7,64}$/.test(claimed) ? await read.resolveCommit(claimed) : undefined;
    if (!commit || receipt.verdict !== "pass" || receipt.tree === (await read.resolveTree(receipt.base)))
      return undefined;
    // A receipt from release 0.1.0 lists no steps.
    const { steps } = receipt;
    if (steps && stepNames(run.host, { required: true }).some((step) => !steps.includes(step))) return undefined;
    const isThere =
      (await read.resolveTree(commit)) === receipt.tree && (await read.isAncestor(commit, await run.tip()));
    // An old commit may happen to have the same tree, as when an epic undoes the last change.
    return isThere && !(await read.isAncestor(commit, receipt.base)) ? new Landing(commit, receipt) : undefined;
  }
}

export type { Landing };

const MAX_TARGET_MOVES = 10;

/**
 * Passes proven work to the `merge` hook, and confirms the result in git. Undefined if the work went back to a worker.
 */
export async function land(run: EpicRun, first: Proven): Promise<Landing | undefined> {
  const { repository, dispatcher } = run.host;
  let proven: Proven | undefined = first;
  for (let moves = 0; moves < MAX_TARGET_MOVES; moves++) {
    if ((await run.tip()) !== proven.base) proven = await proveOnTarget(run);
    if (!proven || run.hasUnheardNote) return undefined;
    if (run.progress.cancelled) throw stop(cancelledOutcome(run.spec.id));
    const { commit, base, target }: Proven = proven;
    const { receipt } = withReview(run, proven);
    // The receipt and the event are written first, so that a crash right after the merge loses neither.
    await writeReceipt(repository, commit, receipt);
    // Until the work lands, nothing else keeps git from pruning its held-out tests.
    if (receipt.held_out) await repository.git(["update-ref", attemptRef(run.epic.id, "held-out"), receipt.held_out]);
    run.record({ type: "merge_started", receipt });
    const branch = await moveBranch(repository, run.epic.id, commit);
    const [merged] = await Promise.allSettled([dispatcher.first("merge", { ...proven, branch, receipt }, run.call())]);
    const answered = merged.status === "fulfilled" ? merged.value : undefined;
    const claimed = answered?.answer.kind === "landed" ? answered.answer.commit : null;

    const landing = (await Landing.confirm(run, receipt, commit)) ?? (await Landing.confirm(run, receipt, claimed));
    if (landing) {
      if (landing.commit !== commit)
        await writeReceipt(repository, landing.commit, { ...receipt, head: landing.commit });
      return landing;
    }
    if (claimed !== null) {
      const message = `The plugin ${answered?.plugin} reported a merge, but git doesn't show the proven tree on ${target}.`;
      run.record({ type: "epic_outcome_lie_prevented", commit: claimed, message });
      throw stop({ kind: "error", cause: "merge.lie_prevented", message });
    }
    if (answered?.answer.kind === "pending") {
      const { url } = answered.answer;
      throw stop({ kind: "escalated", cause: "merge.pending", message: `It is proven, and waits at ${url}`, url });
    }

    const failure: unknown =
      merged.status === "rejected"
        ? merged.reason
        : stop({ kind: "error", cause: "merge.unanswered", message: "No enabled plugin can merge the change." });
    const hasMoved = (await run.tip()) !== base && !run.signal.aborted;
    run.record({ type: "merge_rollback", reason: hasMoved ? `${target} moved` : messageOf(failure) });
    if (!hasMoved) throw failure;
  }
  throw new EpicStopped({
    kind: "error",
    cause: "merge.target_keeps_moving",
    message: `${first.target} moved during each of ${MAX_TARGET_MOVES} proofs.`,
  });
}

/** Whether work was offered for another wording of the task. A receipt from release 0.1.0 has no digest. */
function isForOtherTask({ spec, progress }: EpicRun, offered?: Receipt): boolean {
  const { offeredSpec } = progress;
  // The digest leaves out the held-out tests, which this work has then never met.
  if (offeredSpec && spec.held_out && spec.held_out !== offeredSpec.held_out) return true;
  const digest = offered?.task_digest ?? (offeredSpec && taskDigest(offeredSpec));
  return digest !== undefined && digest !== taskDigest(spec);
}

/** Returns the landing of a commit that was passed to the `merge` hook earlier, if it is on the target now. */
export async function findLanding(run: EpicRun): Promise<Landing | undefined> {
  for (const receipt of run.progress.plan?.merging ?? []) {
    if (isForOtherTask(run, receipt)) continue;
    const landing = await Landing.confirm(run, receipt, receipt.head);
    if (landing) return landing;
  }
  return undefined;
}

/** Returns the landing of a commit into which a person squashed or rebased the work. That commit is proven first. */
export async function findSquash(run: EpicRun): Promise<Landing | undefined> {
  const { host, demands, memo, signal, spec } = run;
  const { repository } = host;
  const offer = await readOffer(run);
  const merged = offer && (await findMergedRange(run, offer));
  if (!merged) return undefined;
  const { base, head } = merged;
  if (isForOtherTask(run, offer.receipt)) {
    if (!run.progress.closedOffer) return undefined;
    const message = `Its work was merged as ${head.slice(0, 10)}, but was proven before the epic was edited.`;
    throw stop({ kind: "escalated", cause: "target.task_changed", message });
  }
  const task_digest = taskDigest(spec);
  const stored = await readReceipt(repository, head).catch(() => undefined);
  // Another clone may have proven it already.
  const isProven = stored?.epic === spec.id && stored.task_digest === task_digest;
  const known = isProven ? await Landing.confirm(run, stored, head) : undefined;
  if (known) return known;

  const receipt = await proveAgain(host, spec, { base, head, demands, memo, signal }, offer.receipt);
  run.record({ type: "merge_baseline", receipt });
  const landing = await Landing.confirm(run, receipt, head);
  if (!landing)
    throw stop({
      kind: receipt.verdict === "unknown" ? "error" : "escalated",
      cause: "target.unproven_merge",
      message: `The work was merged as ${head.slice(0, 10)}, and the proof of that commit says ${receipt.verdict}.`,
      findings: receipt.findings,
    });
  await addReceipt(repository, head, { ...receipt, task_digest, remade: true });
  return landing;
}

type Range = { base: string; head: string };

/** The work that was last offered for merging, and its receipt. */
async function readOffer({ host, progress }: EpicRun): Promise<(Range & { receipt?: Receipt }) | undefined> {
  const { work } = progress.closedOffer ?? {};
  if (work) return { ...work, receipt: work.proven ? await readReceipt(host.repository, work.proven) : undefined };
  const [receipt] = progress.plan?.merging ?? [];
  return receipt?.head ? { base: receipt.base, head: receipt.head, receipt } : undefined;
}

/** Finds the first commit of the target that holds all the work, and the last one before any of it. */
async function findMergedRange(run: EpicRun, work: Range): Promise<Range | undefined> {
  const { repository } = run.host;
  const { read } = repository;
  // Every commit holds an empty change.
  if ((await read.resolveTree(work.base)) === (await read.resolveTree(work.head))) return undefined;
  const listCommits = async (upTo: string, ...filter: string[]) => {
    const flags = ["--first-parent", "--reverse", "--parents", ...filter];
    const listing = await repository.git(["rev-list", ...flags, `${work.base}..${upTo}`]);
    return listing.split("\n").map((line) => line.split(" "));
  };
  for (const [head, parent] of await listCommits(await run.tip())) {
    if (!head || !parent) continue;
    const { tree, conflicts } = await repository.combine(work.base, work.head, head);
    if (conflicts.length > 0 || tree !== (await read.resolveTree(head))) continue;
    // Work that people added to may have been rebased as several commits.
    const [first] = await listCommits(head, `--grep=^${EPIC_TRAILER}: ${run.spec.id}$`);
    return { base: first?.[1] ?? parent, head };
  }
  return undefined;
}
