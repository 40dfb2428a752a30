import type { Epic, Proven } from "forge-agent";
import type { HostPullRequest } from "forge-agent/api";
import { EPIC_TRAILER, readReceipt, writeReceipt } from "#kernel";
import { shorten } from "#shared";
import { type Following, issueOf } from "../follow/context.js";
import { branchOf } from "../remote.js";
import { draftBody, readTemplate, withReceipt } from "./body.js";
import { noteTips, requireOnlyOwnCommits, requireUnmoved } from "./branch-guard.js";
import { findPull } from "./follow-pull.js";
import { sealHeldOut } from "./sealed-tests.js";

const TITLE_LIMIT = 200;

/** Pushes proven work, and opens its pull request if it has none. Returns the pull request's URL. */
export async function publish(context: Following, epic: Epic, proven: Proven): Promise<string> {
  const { remote, records } = context;
  const pull = await findPull(context, epic);
  // It was merged or closed during the work. The next look at the host ends the epic.
  if (pull && pull.state !== "open") return pull.url;

  const theirs = remote.tipOf(epic.id);
  const summary = proven.attempts.at(-1)?.result.claim?.summary ?? "";
  if (theirs && (await hasNothingToAdd(context, epic, proven, theirs))) {
    await records.update(epic, ({ round, commit = theirs }) => ({
      commit,
      // After a crash, the earlier result is the true one.
      round: round && { ...round, result: round.result?.commit === theirs ? round.result : { summary } },
    }));
  } else {
    requireUnmoved(context, epic);
    // Release 0.1.0 didn't note what its work began from.
    if (!context.activity.get(epic.id)?.tips) await requireOnlyOwnCommits(context, epic.id);
    const commit = theirs ? await keepOthersCommits(context, proven, theirs) : proven.commit;
    const sealed = await sealHeldOut(context, proven.receipt.held_out);
    await records.update(epic, ({ round }) => ({
      commit,
      sealed,
      round: round && { ...round, result: { commit, summary } },
    }));
    // Without its receipt, the commit would pass for a person's.
    await remote.syncReceipts();
    noteTips(context, epic.id, commit);
    await remote.pushBranch(epic.id, commit, theirs);
  }
  const { number, url } = pull ?? (await openPull(context, epic, proven));
  await records.update(epic, () => ({ pull: { number, url }, superseded: undefined }));
  return url;
}

/** A push that only follows the target would dismiss approvals for nothing. It may still be what a failed check needs. */
async function hasNothingToAdd(
  context: Following,
  epic: Epic,
  { base, receipt }: Proven,
  theirs: string,
): Promise<boolean> {
  const { repository } = context.forge;
  const { commit = theirs, round } = context.records.read(epic);
  // Only a receipt for this wording of the task lets the merge count as done.
  const pushed = await readReceipt(repository, commit);
  if (pushed?.task_digest && pushed.task_digest !== receipt.task_digest) return false;
  const fork = await repository.gitOrUndefined(["merge-base", theirs, base]);
  if (!fork || (fork !== base && round?.kind === "checks")) return false;
  const { tree, conflicts } = await repository.combine(fork, theirs, base);
  return conflicts.length === 0 && tree === receipt.tree;
}

/**
 * Returns the commit to push. Forge replaces its own commits. If people have added theirs, it puts the proven tree on
 * top of them.
 */
async function keepOthersCommits(context: Following, proven: Proven, theirs: string): Promise<string> {
  const { forge, remote, target } = context;
  const { repository } = forge;
  const { base, commit, receipt } = proven;
  if ((await remote.listOthersCommits(theirs, target)).length === 0) return commit;

  const parents = (await repository.read.isAncestor(base, theirs)) ? [theirs] : [theirs, base];
  const sign = await repository.signsCommits();
  const head = await repository.commit(receipt.tree, parents, `${await readMessage(context, commit)}\n`, { sign });
  await writeReceipt(repository, head, { ...receipt, head });
  return head;
}

const readMessage = async ({ forge }: Following, commit: string): Promise<string> =>
  (await forge.repository.git(["log", "-1", "--no-show-signature", "--format=%B", commit])).trim();

/** The title is the commit's subject, which is in the repository's style, since a squash makes it one again. */
async function openPull(context: Following, epic: Epic, { base, commit, receipt }: Proven): Promise<HostPullRequest> {
  const { forge, host, records, target } = context;
  const [subject = "", ...rest] = (await readMessage(context, commit)).split("\n\n");
  const draft = draftBody({
    epic: epic.id,
    summary: rest.filter((paragraph) => !paragraph.startsWith(`${EPIC_TRAILER}: `)).join("\n\n"),
    template: await readTemplate(forge.repository, base, host.templatePaths),
    issue: issueOf(host, epic),
  });
  const pushed = await readReceipt(forge.repository, records.read(epic).commit ?? commit);
  const body = withReceipt(draft, pushed ?? receipt);
  return host.openPull({ branch: branchOf(epic.id), target, title: shorten(subject, TITLE_LIMIT), body });
}
