import { dirname, join, relative } from "node:path";
import { type Forge, type Repository, UsageError } from "forge-agent";

type Located = Pick<Forge, "home" | "repository">;

/** The project's folder in the worktree at `root`. Without `root`, its path from the top of the repository. */
export const projectFolder = ({ home, repository }: Located, root = ""): string =>
  join(root, relative(repository.root, home));

/** Converts a path from the top of the repository to one relative to the project's folder. */
export const relativeToProject = ({ home, repository }: Located, path: string): string =>
  relative(home, join(repository.root, path));

/** Undefined outside a repository. */
export function tryRepository(forge: Pick<Forge, "repository">): Repository | undefined {
  try {
    return forge.repository;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** The top of the repository, or the current folder outside one. */
export const checkoutRoot = ({ stateFolder }: Pick<Forge, "stateFolder">): string => dirname(stateFolder);
