import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import type { Forge } from "forge-agent";

type Located = Pick<Forge, "home" | "repository">;

/** Where Forge itself is installed. */
export const FORGE_FOLDER = dirname(createRequire(import.meta.url).resolve("forge-agent/package.json"));

/** The project's folder in a worktree, or with no `root`, as git names it. A project may lie below the repository's top. */
export const homeIn = ({ home, repository }: Located, root = ""): string => join(root, relative(repository.root, home));

/** A path of git's, as the project's config would write it. */
export const fromHome = ({ home, repository }: Located, path: string): string =>
  relative(home, join(repository.root, path));
