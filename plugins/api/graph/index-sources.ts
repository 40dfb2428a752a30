import { extname } from "node:path";
import type { Reading, Tree } from "forge-agent";
import type { Cache } from "#kernel";
import type { FileLinks, GraphAdapter, Outline } from "#syntax";
import { dependencyFolders, languageOf } from "#syntax";
import { loadAdapters } from "./load-adapters.js";

/** The name of the cache table that holds outlines. Each key starts with the id of a git blob. */
export const OUTLINES_TABLE = "outlines";

/** Raise it when an outline of the same text would differ. */
const OUTLINE_VERSION = 4;
const FILES_PER_TASK = 100;

/** What `indexSources` works with. Without a cache, it parses every file. */
export type GraphReading = Pick<Reading, "pool"> & { signal?: AbortSignal; cache?: Cache };

function ownSources(paths: readonly string[]): string[] {
  const foreign = new Set(["vendor", ...dependencyFolders()]);
  return paths.filter((path) => !path.endsWith(".min.js") && !path.split("/").some((folder) => foreign.has(folder)));
}

/** The outline of each source file in a tree, and the files that each depends on. */
export interface SourceIndex {
  outlines: ReadonlyMap<string, Outline>;
  links: ReadonlyMap<string, FileLinks>;
}

/** Parses, in the pool, the source files whose outlines are not cached, and resolves every import. */
export async function indexSources(tree: Tree, reading: GraphReading): Promise<SourceIndex> {
  const adapters = await loadAdapters();
  const sources = ownSources(tree.paths).filter((path) => adapters.has(languageOf(path) ?? ""));
  const outlines = await loadOutlines(tree, sources, adapters, reading);
  const links = new Map<string, FileLinks>();
  for (const [language, adapter] of adapters) {
    const own = new Map([...outlines].filter(([, outline]) => outline.language === language));
    if (own.size === 0) continue;
    const resolve = await adapter.createResolver(own, tree);
    for (const [path, outline] of own) {
      const found = resolve(path, outline);
      links.set(path, { ...found, uses: [...new Set(found.uses)].filter((other) => other !== path) });
    }
  }
  return { outlines, links };
}

async function loadOutlines(
  tree: Tree,
  paths: string[],
  adapters: Map<string, GraphAdapter>,
  { pool, signal, cache }: GraphReading,
) {
  const table = cache?.table<Outline>(OUTLINES_TABLE);
  const keyOf = (path: string) => {
    const version = adapters.get(languageOf(path) ?? "")?.version ?? 0;
    return `${tree.blobId(path)}${extname(path)}@${OUTLINE_VERSION}.${version}`;
  };
  const known = new Map(paths.map((path) => [path, table?.get(keyOf(path))]));
  const missing = paths.filter((path) => !known.get(path));
  const readSome = async () => {
    while (missing.length > 0) {
      const batch = missing.splice(0, FILES_PER_TASK);
      const texts = await tree.readAll(batch);
      const input = batch.map((path, index) => ({ path, text: texts[index] ?? "" }));
      const module = new URL("./read-outline.js", import.meta.url).href;
      const read = await pool.run<Outline[]>({ module, name: "readOutlines", input }, { signal });
      // What a link or a file too large to read imports is not known.
      for (const [index, path] of batch.entries())
        known.set(path, { ...(read[index] as Outline), ...(texts[index] === null && { loadsAnything: true }) });
      table?.transactionSync(() => {
        for (const path of batch) table.putSync(keyOf(path), known.get(path) as Outline);
      });
    }
  };
  await Promise.all(Array.from({ length: pool.threads }, readSome));
  return known as Map<string, Outline>;
}
