import type { Repository } from "../git/repository.js";

/** Remembers where Forge last put a branch, so that it never moves one that holds a person's commits. */
const markOf = (branch: string): string => `refs/forge/branches/${branch.replace("/", "-")}`;

async function isForges({ read }: Repository, branch: string): Promise<boolean> {
  const [tip, mark] = await Promise.all([read.commitOf(`refs/heads/${branch}`), read.commitOf(markOf(branch))]);
  return tip === undefined || tip === mark;
}

/** Puts `forge/<epic>` at a commit, and names the branch. Where that one is taken or checked out, it makes another. */
export async function moveBranch(repository: Repository, epic: string, commit: string): Promise<string> {
  for (const branch of [`forge/${epic}`, `forge-${epic}-${commit.slice(0, 8)}`]) {
    if ((await repository.read.commitOf(`refs/heads/${branch}`)) !== commit) {
      if (!(await isForges(repository, branch))) continue;
      if ((await repository.tryGit(["branch", "--force", "--no-track", branch, commit])).code !== 0) continue;
    }
    await repository.git(["update-ref", markOf(branch), commit]);
    return branch;
  }
  throw new Error(`The branch forge/${epic} can't be written. Rename the branch that is in its way.`);
}

export async function dropBranch(repository: Repository, branch: string): Promise<void> {
  if (!(await isForges(repository, branch))) return;
  const { code } = await repository.tryGit(["branch", "--delete", "--force", branch]);
  if (code === 0) await repository.tryGit(["update-ref", "-d", markOf(branch)]);
}
