import { extname } from "node:path";
import type { Cache, Reading, Role, Tree } from "forge-agent";
import { languageOf } from "../syntax.js";
import { CodeGraph } from "./code-graph.js";
import type { Links } from "./dialect.js";
import { DIALECTS } from "./languages/index.js";
import { OUTLINES_TABLE, type Outline } from "./outline.js";

/** Raise it when an outline of the same text would differ. */
const OUTLINE_VERSION = 3;
const FILES_PER_TASK = 100;
const FOREIGN_FOLDERS = ["node_modules", "vendor", "site-packages"];

export type GraphReading = Pick<Reading, "pool"> & { signal?: AbortSignal; cache?: Cache };

const isOwnSource = (path: string): boolean =>
  languageOf(path) !== undefined &&
  !path.endsWith(".min.js") &&
  !path.split("/").some((folder) => FOREIGN_FOLDERS.includes(folder));

export async function buildGraph(
  tree: Tree,
  roleOf: (path: string) => Role,
  reading: GraphReading,
): Promise<CodeGraph> {
  const sources = tree.paths.filter(isOwnSource);
  const outlines = await outlinesOf(tree, sources, reading);
  const links = new Map<string, Links>();
  for (const [language, dialect] of Object.entries(DIALECTS)) {
    const own = new Map([...outlines].filter(([, outline]) => outline.language === language));
    if (own.size === 0) continue;
    const link = await dialect.linker(own, tree);
    for (const [path, outline] of own) {
      const found = link(path, outline);
      links.set(path, { ...found, uses: [...new Set(found.uses)].filter((other) => other !== path) });
    }
  }
  return new CodeGraph(tree, outlines, links, roleOf);
}

async function outlinesOf(tree: Tree, paths: string[], { pool, signal, cache }: GraphReading) {
  const table = cache?.table<Outline>(OUTLINES_TABLE);
  const keyOf = (path: string) => `${tree.blobId(path)}${extname(path)}@${OUTLINE_VERSION}`;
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
