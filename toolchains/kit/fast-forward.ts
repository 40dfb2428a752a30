import { EpicStopped, fields, type Proven, type Repository, tryGit } from "forge-agent";

/** Git itself refuses to overwrite uncommitted, untracked or ignored files, and then changes nothing. */
export async function fastForward(
  repository: Repository,
  { target, commit, base }: Pick<Proven, "target" | "commit" | "base">,
): Promise<void> {
  const ref = `refs/heads/${target}`;
  const listing = fields(await repository.git(["worktree", "list", "--porcelain", "-z"]));
  const checkout = listing
    .slice(0, Math.max(0, listing.indexOf(`branch ${ref}`)))
    .findLast((field) => field.startsWith("worktree "))
    ?.slice("worktree ".length);
  if ((await repository.read.commitOf(ref)) !== base) throw new Error(`${target} moved`);
  // Unlike update-ref, fetch refuses a branch that is being rebased or bisected.
  const { code, stderr } = checkout
    ? await tryGit(
        [
          "-c",
          `branch.${target}.mergeOptions=`,
          "merge",
          "--ff-only",
          "--no-overwrite-ignore",
          "--no-autostash",
          "--no-verify-signatures",
          "--quiet",
          commit,
        ],
        { cwd: checkout },
      )
    : await repository.tryGit([
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        "--no-recurse-submodules",
        ".",
        `${commit}:${ref}`,
      ]);
  if (code === 0) return;
  const files = stderr
    .split("\n")
    .filter((line) => line.startsWith("\t"))
    .map((line) => line.trim());
  throw new EpicStopped({
    kind: "escalated",
    cause: "merge.dirty_checkout",
    message:
      files.length > 0
        ? `It is proven, but would overwrite your uncommitted work in ${files.join(", ")}.`
        : `It is proven, but git won't move ${target}: ${stderr}`,
    advice: "Commit or put aside that work, and run again. Nothing of yours was touched.",
  });
}
