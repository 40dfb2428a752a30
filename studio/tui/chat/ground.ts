import { readdir } from "node:fs/promises";
import { git, Repository } from "forge-agent";

/** What there is to build on. */
export interface Ground {
  root: string;
  isRepository: boolean;
  hasCommit: boolean;
  /** No file is committed. */
  isNew: boolean;
  hasUncommitted: boolean;
}

export async function groundOf(cwd: string): Promise<Ground> {
  const repository = await Repository.open(cwd).catch(() => undefined);
  if (!repository) {
    const hasUncommitted = (await readdir(cwd)).some((name) => name !== ".forge");
    return { root: cwd, isRepository: false, hasCommit: false, isNew: true, hasUncommitted };
  }
  const files = await repository.gitOrUndefined(["ls-tree", "HEAD"]);
  const hasUncommitted = (await repository.git(["--no-optional-locks", "status", "--porcelain"])) !== "";
  return { root: repository.root, isRepository: true, hasCommit: files !== undefined, isNew: !files, hasUncommitted };
}

export const groundNotes = ({ root, isRepository, hasCommit, hasUncommitted }: Ground): string[] =>
  [
    !isRepository && `This runs \`git init\` in ${root}.`,
    !hasCommit && "It starts from a first, empty commit.",
    hasUncommitted && "Your uncommitted files stay uncommitted, and the workers won't see them.",
  ].filter((note) => note !== false);

/** Gives the loop a commit to start from. The commit is made without the index, which may hold the user's files. */
export async function prepare({ root, isRepository, hasCommit }: Ground): Promise<void> {
  if (!isRepository) await git(["init", "--quiet"], { cwd: root });
  if (hasCommit) return;
  const repository = await Repository.open(root);
  const commit = await repository.commit(await repository.git(["mktree"], { input: "" }), [], "Start");
  // The empty last argument refuses to move a branch that has come to exist.
  await repository.git(["update-ref", "HEAD", commit, ""]);
}
