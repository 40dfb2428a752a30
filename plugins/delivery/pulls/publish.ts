import { type Epic, EpicStopped, type Proven } from "forge-agent";
import type { HostPullRequest } from "forge-agent/api";
import { EPIC_TRAILER, readReceipt, writeReceipt } from "#kernel";
import { shorten } from "#shared";
import { type Following, issueOf } from "../follow/context.js";
import { BRANCH_MOVED } from "../follow/record.js";
import { branchOf } from "../remote.js";
import { draftBody, readTemplate, withReceipt } from "./body.js";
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
    const commit = theirs ? await keepOthersCommits(context, proven, theirs) : proven.commit;
    const sealed = await sealHeldOut(context, proven.receipt.held_out);
    await records.update(epic, ({ round }) => ({
      commit,
      sealed,
      round: round && { ...round, result: { commit, summary } },
    }));
    // Without its receipt, the commit would pass for a person's.
    await remote.syncReceipts();
    await remote.pushBranch(epic.id, commit, theirs);
  }
  return (pull ?? (await openPull(context, epic, proven))).url;
}

/** A push that only follows the target would dismiss approvals for nothing. It may still be what a failed check needs. */
async function hasNothingToAdd(
  context: Following,
  epic: Epic,
  { base, receipt }: Proven,
  theirs: string,
): Promise<boolean> {
  const { repository } = context.forge;
  if ((await repository.read.resolveTree(theirs)) === receipt.tree) return true;
  const fork = await repository.gitOrUndefined(["merge-base", theirs, base]);
  if (!fork || context.records.read(epic).round?.kind === "checks") return false;
  return (await repository.combine(fork, theirs, base)).tree === receipt.tree;
}

export const branchMoved = (epic: string, message: string): EpicStopped =>
  new EpicStopped({
    kind: "escalated",
    cause: BRANCH_MOVED,
    message: `${branchOf(epic)} on the remote has commits that are not Forge's, ${message}.`,
    advice: `Ask for the change in a comment on its pull request. Or rename that branch, and run \`forge requeue ${epic}\`.`,
  });

/**
 * Returns the commit to push. Forge replaces its own commits. If people have added theirs, it puts the proven tree on
 * top of them, provided that the work started from them.
 */
async function keepOthersCommits(context: Following, proven: Proven, theirs: string): Promise<string> {
  const { forge, remote, activity, target } = context;
  const { repository } = forge;
  const { epic, base, commit, receipt } = proven;
  const others = await remote.listOthersCommits(theirs, target);
  if (others.length === 0) return commit;
  const start = activity.get(epic.id)?.continues;
  for (const other of others)
    if (!start || !(await repository.read.isAncestor(other, start)))
      throw branchMoved(epic.id, "which this work lacks");

  const parents = (await repository.read.isAncestor(base, theirs)) ? [theirs] : [theirs, base];
  const sign = (await repository.gitOrUndefined(["config", "--type=bool", "commit.gpgSign"])) === "true";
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
  const pull = await host.openPull({ branch: branchOf(epic.id), target, title: shorten(subject, TITLE_LIMIT), body });
  await records.update(epic, () => ({ pull: { number: pull.number, url: pull.url }, superseded: undefined }));
  return pull;
}
