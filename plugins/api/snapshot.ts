import { cp } from "node:fs/promises";
import type { Repository } from "forge-agent";
import { STREAM_LARGE_FILES, splitNul } from "#kernel";

/**
 * Writes a tree of the user's current files, untracked ones included, and returns its id. Their index isn't changed.
 */
export const snapshotCheckout = (repository: Repository): Promise<string> =>
  repository.writeTree(async (env) => {
    const git = (args: string[], input?: string) =>
      repository.git(["-c", "core.splitIndex=false", ...STREAM_LARGE_FILES, ...args], { env, input });
    const index = await repository.git(["rev-parse", "--path-format=absolute", "--git-path", "index"]);
    // Git compares the index's own time with its entries' to catch edits made within the same second.
    await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    const assumedUnchanged = splitNul(await git(["ls-files", "-vz"])).filter((entry) => entry.startsWith("h "));
    if (assumedUnchanged.length > 0)
      await git(
        ["update-index", "--no-assume-unchanged", "-z", "--stdin"],
        assumedUnchanged.map((entry) => `${entry.slice(2)}\0`).join(""),
      );
    await git(["add", "--all"]);
    await git(["reset", "-q", "--", ".forge"]);
  });
