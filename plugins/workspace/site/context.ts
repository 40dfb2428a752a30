import { dirname } from "node:path";
import type { Forge, Repository } from "forge-agent";
import { UsageError } from "forge-agent";
import { Worktrees } from "../worktrees/worktrees.js";

/** The top of the repository, or the current folder outside one. */
export const checkoutRoot = ({ stateFolder }: Pick<Forge, "stateFolder">): string => dirname(stateFolder);

/** The repository, or undefined outside one. */
export function findRepository(forge: Pick<Forge, "repository">): Repository | undefined {
  try {
    return forge.repository;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

export const openWorktrees = ({ repository, cache }: Pick<Forge, "repository" | "cache">): Worktrees =>
  new Worktrees(repository, cache);
