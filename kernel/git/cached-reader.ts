import { LRUCache } from "lru-cache";
import type { GitReader } from "./reader.js";

const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const CACHED_TREE_IDS = 1000;
const CACHED_BLOB_BYTES = 8_000_000;

/** Remembers what an object id names, which never changes. Without it, each read of a file would start git. */
export function cachedReader(reader: GitReader): GitReader {
  const trees = new LRUCache<string, string>({ max: CACHED_TREE_IDS });
  const blobs = new LRUCache<string, Buffer>({
    maxSize: CACHED_BLOB_BYTES,
    sizeCalculation: ({ length }) => length + 1,
  });
  return {
    ...reader,
    async resolveTree(revision) {
      const tree = trees.get(revision) ?? (await reader.resolveTree(revision));
      trees.set(tree, tree);
      if (OBJECT_ID.test(revision)) trees.set(revision, tree);
      return tree;
    },
    async blobs(ids) {
      const cached = ids.map((id) => blobs.get(id));
      const missing = ids.filter((_, index) => !cached[index]);
      const read = await reader.blobs(missing);
      // Copied, because a slice would keep git's whole output in memory.
      for (const [index, blob] of read.entries()) blobs.set(missing[index] ?? "", Buffer.from(blob));
      const rest = read.values();
      return cached.flatMap((blob) => blob ?? rest.next().value ?? []);
    },
  };
}
