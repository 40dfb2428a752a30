import { treeOf } from "./graph.ts";

const withFolders = (files) => ({
  ...treeOf(files),
  within(folder) {
    const prefix = folder === "." ? "" : `${folder}/`;
    const held = Object.entries(files).filter(([path]) => path.startsWith(prefix));
    return withFolders(Object.fromEntries(held.map(([path, text]) => [path.slice(prefix.length), text])));
  },
});

/** A `Change` from texts by path, and edits to them. Null deletes a file. */
export function changeOf(before, edits) {
  const after = Object.fromEntries(Object.entries({ ...before, ...edits }).filter(([, text]) => text !== null));
  const files = Object.entries(edits).map(([path, text]) => {
    const [old = [], now = []] = [before[path]?.split("\n"), text?.split("\n")];
    const changedLines = now.flatMap((line, index) => (old.includes(line) ? [] : index + 1));
    const churn = changedLines.length + old.filter((line) => !now.includes(line)).length;
    return { path, before: before[path] ?? null, after: text, changedLines, churn };
  });
  return { base: withFolders(before), head: withFolders(after), files };
}
