import type { Forge, Plugin } from "forge-agent";
import { splitNul } from "#kernel";
import { OUTLINES_TABLE } from "#shared";
import { PASSAGES_TABLE, SEMANTIC, VECTORS_TABLE } from "./settings.js";

/** Each version of each file that an attempt made is indexed, and most never land. */
const EPICS_BETWEEN_PURGES = 25;

export default {
  name: "code-search",
  apiVersion: 1,
  description: "Searches a tree by keyword, and by meaning if an `embedding` model is set.",
  settings: [SEMANTIC],
  needs: ["graph"],
  apply(forge) {
    forge.provide("search", async () => {
      const [{ search }, graphs] = await Promise.all([import("./search.js"), forge.use("graph")]);
      return {
        find: async (treeish, query, limit, context) => search(forge, await graphs.at(treeish), query, limit, context),
      };
    });
    let ended = 0;
    forge.hooks.learn.tapPromise("code-search", async () => {
      if (++ended % EPICS_BETWEEN_PURGES === 0) purge(forge, await listReachableBlobs(forge));
    });
    forge.addCommand({
      name: "purge-index",
      description: "Remove files that are no longer on any local branch from the code index",
      options: [{ flags: "--all", description: "remove the whole index; it is rebuilt when needed" }],
      async run({ options, print }) {
        const counts = purge(forge, options.all ? [] : await listReachableBlobs(forge));
        print(counts, `Dropped ${counts.dropped} entries of the index, and kept ${counts.kept}.`);
      },
    });
  },
} satisfies Plugin;

async function listReachableBlobs({ repository }: Forge): Promise<string[]> {
  const branches = await repository.git(["for-each-ref", "--format=%(objectname)", "refs/heads"]);
  const blobs = new Set<string>();
  for (const tip of new Set([await repository.read.resolveCommit("HEAD"), ...branches.split("\n")]))
    if (tip)
      for (const blob of splitNul(await repository.git(["ls-tree", "-rz", "--object-only", tip]))) blobs.add(blob);
  return [...blobs];
}

function purge({ cache }: Forge, blobs: readonly string[]): { dropped: number; kept: number } {
  const live = new Set(blobs);
  const counts = { dropped: 0, kept: 0 };
  for (const table of [OUTLINES_TABLE, PASSAGES_TABLE, VECTORS_TABLE].map((name) => cache.table(name)))
    table.transactionSync(() => {
      for (const key of [...table.getKeys()]) {
        const isLive = live.has(key.slice(0, blobs[0]?.length));
        if (!isLive) table.removeSync(key);
        counts[isLive ? "kept" : "dropped"]++;
      }
    });
  return counts;
}
