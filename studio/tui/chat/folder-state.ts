import { readdir } from "node:fs/promises";
import { Repository } from "forge-agent";
import { git } from "#kernel";

/** The git state of the folder that chat builds in. */
export interface FolderState {
  root: string;
  isRepository: boolean;
  hasCommit: boolean;
  /** No file is committed. */
  isNew: boolean;
  hasUncommitted: boolean;
}

export async function readFolderState(cwd: string): Promise<FolderState> {
  const repository = await Repository.open(cwd).catch(() => undefined);
  if (!repository) {
    const hasUncommitted = (await readdir(cwd)).some((name) => name !== ".forge");
    return { root: cwd, isRepository: false, hasCommit: false, isNew: true, hasUncommitted };
  }
  const files = await repository.gitOrUndefined(["ls-tree", "HEAD"]);
  const hasUncommitted = (await repository.git(["--no-optional-locks", "status", "--porcelain"])) !== "";
  return { root: repository.root, isRepository: true, hasCommit: files !== undefined, isNew: !files, hasUncommitted };
}

export const folderWarnings = ({ root, isRepository, hasCommit, hasUncommitted }: FolderState): string[] =>
  [
    !isRepository && `This runs \`git init\` in ${root}.`,
    !hasCommit && "It starts from a first, empty commit.",
    hasUncommitted && "Your uncommitted files stay uncommitted, and the workers won't see them.",
  ].filter((note) => note !== false);

/** Creates the repository and an empty commit if needed. It bypasses the index, which may hold the user's files. */
export async function ensureFirstCommit({ root, isRepository, hasCommit }: FolderState): Promise<void> {
  if (!isRepository) await git(["init", "--quiet"], { cwd: root });
  if (hasCommit) return;
  const repository = await Repository.open(root);
  const commit = await repository.commit(await repository.git(["mktree"], { input: "" }), [], "Start");
  // The empty last argument refuses to move a branch that has come to exist.
  await repository.git(["update-ref", "HEAD", commit, ""]);
}
