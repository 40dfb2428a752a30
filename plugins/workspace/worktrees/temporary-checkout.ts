import type { Repository } from "forge-agent";
import { Cache, cacheFolderOf } from "#kernel";
import { Worktrees } from "./worktrees.js";

/** Calls `work` with a folder that holds a commit's files. It works before Forge is open. */
export async function withTemporaryCheckout<T>(
  repository: Repository,
  commit: string,
  work: (root: string) => Promise<T>,
): Promise<T> {
  const cache = new Cache(cacheFolderOf(repository.gitDir));
  try {
    return await new Worktrees(repository, cache).use({ purpose: "config", commit }, ({ root }) => work(root));
  } finally {
    await cache.close();
  }
}
