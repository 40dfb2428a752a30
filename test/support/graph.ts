import { createHash } from "node:crypto";
import { readGraph } from "#shared";

/** A pool that works in this thread, and counts the files that it is given. */
export const inlinePool = () => ({
  threads: 1,
  files: 0,
  async run({ module, name, input }) {
    this.files += input.length;
    return (await import(module))[name](input);
  },
});

/** A `Tree` of texts by path. */
export const treeOf = (files) => ({
  id: createHash("sha1").update(JSON.stringify(files)).digest("hex"),
  paths: Object.keys(files),
  has: (path) => path in files,
  blobId: (path) => (path in files ? createHash("sha1").update(`${files[path]}`).digest("hex") : undefined),
  size: (path) => files[path]?.length,
  read: async (path) => files[path] ?? null,
  readAll: async (paths) => paths.map((path) => files[path] ?? null),
});

export const roleByName = (path) => (/test/i.test(path) ? "test" : "code");

export const graphOf = (files, reading = {}) =>
  readGraph(treeOf(files), roleByName, { pool: inlinePool(), ...reading });
