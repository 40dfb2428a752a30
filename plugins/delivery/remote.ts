import { type Forge, messageOf, Unavailable } from "forge-agent";
import { FETCHED_NOTES, NOTES_REF } from "#kernel";
import { fastForward } from "#shared";
import { GITHUB } from "./github.js";
import { pushLargeFiles } from "./lfs.js";

export interface Remote {
  /** Fast-forwards the local target to the remote's, if it is behind. */
  pull(target: string): Promise<void>;
  /** Overwrites the remote branch only if its tip is a commit that Forge made. */
  pushBranch(branch: string, commit: string): Promise<void>;
  /** Joins the remote's receipts with this clone's, both ways. */
  syncReceipts(): Promise<void>;
}

export function openRemote(forge: Forge): Remote {
  const { repository } = forge;
  const { remote } = forge.setting(GITHUB);
  const fetch = (from: string, to: string) =>
    repository.tryGit(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, `+${from}:${to}`]);
  const fetchBranch = async (branch: string) => {
    const ref = `refs/remotes/${remote}/${branch}`;
    const { code, stderr } = await fetch(`refs/heads/${branch}`, ref);
    if (code !== 0 && !stderr.includes("couldn't find remote ref"))
      throw new Unavailable(`Can't fetch from ${remote}: ${stderr}`);
    return code === 0 ? repository.read.resolveCommit(ref) : undefined;
  };
  const syncReceipts = async () => {
    if ((await fetch(NOTES_REF, FETCHED_NOTES)).code === 0)
      await repository.git(["notes", "--ref", NOTES_REF, "merge", "--quiet", "--strategy=ours", FETCHED_NOTES], {
        env: await repository.identityEnvironment(),
      });
    if (await repository.read.resolveCommit(NOTES_REF)) await push(`${NOTES_REF}:${NOTES_REF}`);
  };
  const push = async (...args: string[]) => {
    const { code, stderr } = await repository.tryGit(["push", "--quiet", "--no-follow-tags", remote, ...args]);
    if (code !== 0) throw new Unavailable(`Can't push to ${remote}: ${stderr}`);
  };
  return {
    syncReceipts,
    async pull(target) {
      const commit = await fetchBranch(target);
      const base = await repository.resolve(`refs/heads/${target}`);
      if (commit && commit !== base && (await repository.read.isAncestor(base, commit)))
        await fastForward(repository, { target, base, commit });
    },
    async pushBranch(branch, commit) {
      const theirs = await fetchBranch(branch);
      // A receipt is the mark of a commit that Forge made.
      if (
        theirs &&
        theirs !== commit &&
        !(await repository.gitOrUndefined(["notes", "--ref", NOTES_REF, "list", theirs]))
      )
        throw new Unavailable(`${remote} has commits on ${branch} that are not Forge's. Merge or rename that branch.`);
      await pushLargeFiles(repository, remote, commit).catch((error: unknown) => {
        throw new Unavailable(`Can't push to ${remote}: ${messageOf(error)}`);
      });
      await push(`--force-with-lease=refs/heads/${branch}:${theirs ?? ""}`, `${commit}:refs/heads/${branch}`);
    },
  };
}
