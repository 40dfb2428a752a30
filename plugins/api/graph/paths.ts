import { posix } from "node:path";

/** The folders that hold a path, from the nearest up to ".". */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." || folder === "/" ? ["."] : [folder, ...foldersAbove(folder)];
}

/** A path without its last extension. */
export const withoutExtension = (path: string): string => path.slice(0, path.length - posix.extname(path).length);

/** Every ending of a path: `a/b/c` gives `a/b/c`, `b/c` and `c`. */
export const pathSuffixes = (path: string): string[] =>
  path.split("/").map((_, at, parts) => parts.slice(at).join("/"));

/** Builds an index, and returns a function that gives the items with a key. An item may have several keys. */
export function indexBy<Item>(items: Iterable<Item>, keysOf: (item: Item) => string[]): (key: string) => Item[] {
  const index = new Map<string, Item[]>();
  for (const item of items)
    for (const key of new Set(keysOf(item))) {
      const held = index.get(key);
      if (held) held.push(item);
      else index.set(key, [item]);
    }
  return (key) => index.get(key) ?? [];
}

/** The candidates that share the most folders with `path`. */
export function nearestTo(path: string, candidates: readonly string[]): string[] {
  for (const folder of foldersAbove(path)) {
    const within = candidates.filter((candidate) => folder === "." || candidate.startsWith(`${folder}/`));
    if (within.length > 0) return within;
  }
  return [];
}
