import { posix } from "node:path";
import type { Forge, TapContext, Tree } from "forge-agent";
import type { CodeGraph } from "forge-agent/api";
import { digest, messageOf } from "#kernel";
import { rankByTerms, type SearchResult, termsOf } from "#shared";
import { dependencyFolders } from "#syntax";
import { linesOf, type Passage } from "./passages.js";
import { PASSAGES_TABLE, SEMANTIC, VECTORS_TABLE } from "./settings.js";

type LocatedPassage = Passage & { path: string; labels: string[] };

const MAX_FILE_BYTES = 300_000;
const FILES_PER_TASK = 200;
/** One search embeds at most this many new passages, best keyword matches first. Later searches embed the rest. */
const EMBEDDED_PER_SEARCH = 512;
const EMBEDDED_CHARACTERS = 1200;
/** The constant of reciprocal rank fusion. */
const RANK_FUSION_K = 10;
const LINES_SHOWN = 10;

export async function search(
  forge: Forge,
  graph: CodeGraph,
  query: string,
  limit: number,
  context: TapContext,
): Promise<SearchResult> {
  const passages = await loadPassages(forge, graph, context.signal);
  const byKeyword = rankByTerms(query, passages, ({ terms, labels }) => terms.concat(labels))
    .map(({ item, score }) => ({ item, score: score * (graph.roleOf(item.path) === "code" ? 1 : 0.7) }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
  const meaning = await rankByEmbedding(
    forge,
    graph.tree,
    query,
    [...new Set([...byKeyword, ...passages])],
    context,
  ).catch((error: unknown) => {
    context.signal.throwIfAborted();
    return { ranked: [], caveat: `Searched by words only, as the embedding model failed: ${messageOf(error)}` };
  });
  const scores = new Map<LocatedPassage, number>();
  for (const ranking of [byKeyword, meaning.ranked])
    for (const [rank, passage] of ranking.entries())
      scores.set(passage, (scores.get(passage) ?? 0) + 1 / (RANK_FUSION_K + rank));
  const best = [...scores]
    .sort((a, b) => b[1] - a[1])
    .slice(0, limit)
    .map(([passage]) => passage);
  const texts = await readPassageTexts(graph.tree, best);
  return {
    hits: best.map(({ path, line }, index) => excerpt(path, line, texts[index] ?? [], query)),
    caveat: meaning.caveat,
  };
}

/** The lines around the one that has most of the query. */
function excerpt(path: string, first: number, lines: string[], query: string): SearchResult["hits"][number] {
  const wanted = new Set(termsOf(query));
  const shares = lines.map((line) => new Set(termsOf(line).filter((term) => wanted.has(term))).size);
  const start = Math.max(0, Math.min(shares.indexOf(Math.max(...shares)) - 2, lines.length - LINES_SHOWN));
  return {
    path,
    line: first + start,
    text: lines
      .slice(start, start + LINES_SHOWN)
      .join("\n")
      .trimEnd(),
  };
}

async function readPassageTexts(tree: Tree, passages: readonly LocatedPassage[]): Promise<string[][]> {
  const paths = [...new Set(passages.map(({ path }) => path))];
  const lines = new Map((await tree.readAll(paths)).map((text, index) => [paths[index], linesOf(text ?? "")]));
  return passages.map(({ path, line, endLine }) => lines.get(path)?.slice(line - 1, endLine) ?? []);
}

async function loadPassages(forge: Forge, graph: CodeGraph, signal: AbortSignal): Promise<LocatedPassage[]> {
  const { tree } = graph;
  const table = forge.cache.table<Passage[]>(PASSAGES_TABLE);
  const keyOf = (path: string) => `${tree.blobId(path)}${posix.extname(path)}`;
  const foreign = new Set(["vendor", ...dependencyFolders()]);
  const paths = tree.paths.filter(
    (path) =>
      (tree.size(path) ?? 0) <= MAX_FILE_BYTES &&
      graph.roleOf(path) !== "lock" &&
      !posix.basename(path).startsWith(".env") &&
      !path.split("/").some((folder) => foreign.has(folder)),
  );
  const missing = paths.filter((path) => !table.doesExist(keyOf(path)));
  while (missing.length > 0) {
    const batch = missing.splice(0, FILES_PER_TASK);
    const input = (await tree.readAll(batch)).map((text, index) => ({
      text: text ?? "",
      starts:
        graph.outlines.get(batch[index] ?? "")?.symbols.flatMap(({ kind, line }) => (kind === "member" ? [] : line)) ??
        [],
    }));
    const module = new URL("./passages.js", import.meta.url).href;
    const read = await forge.pool.run<Passage[][]>({ module, name: "readPassages", input }, { signal });
    table.transactionSync(() => {
      for (const [index, path] of batch.entries()) table.putSync(keyOf(path), read[index] ?? []);
    });
  }
  return paths.flatMap((path) => {
    const symbols = graph.outlines.get(path)?.symbols ?? [];
    return (table.get(keyOf(path)) ?? []).map((passage) => {
      const declared = symbols
        .filter(({ line }) => line >= passage.line && line <= passage.endLine)
        .map(({ name }) => name);
      // Where a name is declared counts for more than where it is used.
      return { ...passage, path, labels: termsOf([path, ...declared, ...declared].join(" ")) };
    });
  });
}

async function rankByEmbedding(
  forge: Forge,
  tree: Tree,
  query: string,
  passages: LocatedPassage[],
  context: TapContext,
): Promise<{ ranked: LocatedPassage[]; caveat?: string }> {
  const models = forge.setting(SEMANTIC) && forge.has("models") ? await forge.use("models") : undefined;
  const model = models?.model("embedding");
  if (!models || !model) return { ranked: [] };
  const table = forge.cache.table<number[]>(VECTORS_TABLE);
  const modelKey = digest(model.id);
  const keyOf = ({ path, line }: LocatedPassage) => `${tree.blobId(path)}:${line}:${modelKey}`;
  const missing = passages.filter((passage) => !table.doesExist(keyOf(passage)));
  const batch = missing.splice(0, EMBEDDED_PER_SEARCH);
  const texts = (await readPassageTexts(tree, batch)).map((lines) => lines.join("\n").slice(0, EMBEDDED_CHARACTERS));
  const [wanted = [], ...vectors] = await models.embed([query, ...texts], context);
  table.transactionSync(() => {
    for (const [index, passage] of batch.entries()) table.putSync(keyOf(passage), normalize(vectors[index] ?? []));
  });
  const ranked = passages
    .flatMap((passage) => {
      const vector = table.get(keyOf(passage));
      return vector
        ? { passage, closeness: wanted.reduce((sum, value, at) => sum + value * (vector[at] ?? 0), 0) }
        : [];
    })
    .sort((a, b) => b.closeness - a.closeness)
    .map(({ passage }) => passage);
  const caveat = `${missing.length} passages were searched by words only. Each search embeds more of them.`;
  return { ranked, caveat: missing.length > 0 ? caveat : undefined };
}

function normalize(vector: readonly number[]): number[] {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}
