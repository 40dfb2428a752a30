/** A tree of texts, for what only reads files. */
export const treeOf = (files) => ({
  id: JSON.stringify(files),
  paths: Object.keys(files),
  has: (path) => path in files,
  blobId: (path) => files[path],
  read: async (path) => files[path] ?? null,
  readAll: async (paths) => paths.map((path) => files[path] ?? null),
});

/** The change from `before` to `before` with `edits`, where null deletes. `moves` maps a new path to its old one. */
export function changeOf(before, edits, moves = {}) {
  const after = Object.fromEntries(Object.entries({ ...before, ...edits }).filter(([, text]) => text !== null));
  const files = Object.entries(edits).map(([path, text]) => {
    const old = (before[moves[path] ?? path] ?? "").split("\n");
    const changedLines = (text ?? "").split("\n").flatMap((line, index) => (old.includes(line) ? [] : index + 1));
    return { path, before: before[path] ?? null, after: text, movedFrom: moves[path], changedLines };
  });
  return { base: treeOf(before), head: treeOf(after), files };
}
