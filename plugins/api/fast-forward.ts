import { setTimeout as sleep } from "node:timers/promises";
import { clip, EpicStopped, type Proven, type Repository, Unavailable } from "forge-agent";
import { git, splitNul, tryGit } from "#kernel";
import { watchWrites } from "./undo-merge.js";

type Move = Pick<Proven, "target" | "commit" | "base">;

/** An editor's `git status`, or a person's commit, holds a lock for a moment. */
const TRIES_WHILE_LOCKED = 20;
const LOCKED = /\.lock': File exists/;

/**
 * Fast-forwards a branch, and its files if it is checked out. It changes nothing if that would overwrite uncommitted,
 * untracked or ignored files.
 */
export async function fastForward(repository: Repository, move: Move): Promise<void> {
  let refusal = await tryToMove(repository, move);
  for (let tries = 1; refusal && LOCKED.test(refusal) && tries < TRIES_WHILE_LOCKED; tries++)
    refusal = await sleep(250).then(() => tryToMove(repository, move));
  if (refusal === undefined) return;
  const files = refusal
    .split("\n")
    .filter((line) => line.startsWith("\t"))
    .map((line) => line.trim());
  const [why, remedy] =
    files.length > 0
      ? [`would overwrite your uncommitted work in ${files.join(", ")}.`, "Commit or put aside that work"]
      : [`git won't move ${move.target}: ${refusal}`, "Fix the problem that git reports"];
  throw new EpicStopped({
    kind: "escalated",
    cause: "merge.dirty_checkout",
    message: `It is proven, but ${why}`,
    advice: `${remedy}, and run again. Nothing of yours was touched.`,
  });
}

/** Gives git's reason where the target stays where it was. */
async function tryToMove(repository: Repository, { target, commit, base }: Move): Promise<string | undefined> {
  const ref = `refs/heads/${target}`;
  const checkout = await findCheckout(repository, ref);
  if ((await repository.read.resolveCommit(ref)) !== base) throw new Error(`${target} moved`);
  if (!checkout) {
    // Unlike update-ref, fetch refuses a branch that is being rebased or bisected.
    const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
    const { code, stderr } = await repository.tryGit(["fetch", ...quietly, ".", `${commit}:${ref}`]);
    return code === 0 ? undefined : stderr;
  }
  const objection = await overlookedByGit(checkout, base, commit);
  if (objection) return objection;
  const undo = await watchWrites(checkout, base, commit);
  const plainly = ["--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures"];
  const merge = ["-c", `branch.${target}.mergeOptions=`, "merge", ...plainly, commit];
  const { code, stderr } = await tryGit(merge, { cwd: checkout });
  if (code === 0 || (await repository.read.isAncestor(commit, (await repository.read.resolveCommit(ref)) ?? base)))
    return undefined;
  const { written, missing } = await undo();
  if (written === 0 || (missing.length === 0 && LOCKED.test(stderr))) return stderr;
  const state =
    missing.length > 0
      ? `Until you run \`git restore\` on them, these files are missing: ${missing.join(", ")}.`
      : "What it wrote is undone.";
  throw new Unavailable(
    `It is proven, but git broke off while it wrote to ${checkout}. Is the disk full? ${state}\n${clip(stderr, 600)}`,
  );
}

/** A merge would bring a deleted file back, and throw away the message of a revert in progress. Told as git would. */
async function overlookedByGit(cwd: string, base: string, commit: string): Promise<string | undefined> {
  const [reverting, deleted, changed] = await Promise.all([
    tryGit(["rev-parse", "--quiet", "--verify", "REVERT_HEAD"], { cwd }),
    git(["ls-files", "--deleted", "-z"], { cwd }).then(splitNul),
    git(["diff-tree", "-r", "-z", "--name-only", "--diff-filter=MT", base, commit], { cwd }).then(splitNul),
  ]);
  if (reverting.code === 0) return "a revert is in progress.";
  return deleted.flatMap((path) => (changed.includes(path) ? `\t${path}` : [])).join("\n") || undefined;
}

async function findCheckout(repository: Repository, ref: string): Promise<string | undefined> {
  const listing = splitNul(await repository.git(["worktree", "list", "--porcelain", "-z"]));
  return listing
    .slice(0, Math.max(0, listing.indexOf(`branch ${ref}`)))
    .findLast((field) => field.startsWith("worktree "))
    ?.slice("worktree ".length);
}
