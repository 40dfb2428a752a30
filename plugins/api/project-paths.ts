import { join, relative } from "node:path";
import type { Forge } from "forge-agent";

type Located = Pick<Forge, "home" | "repository">;

/** The project's folder in a worktree, or with no `root`, as git names it. A project may lie below the repository's top. */
export const homeIn = ({ home, repository }: Located, root = ""): string => join(root, relative(repository.root, home));

/** A path of git's, as the project's config would write it. */
export const fromHome = ({ home, repository }: Located, path: string): string =>
  relative(home, join(repository.root, path));
