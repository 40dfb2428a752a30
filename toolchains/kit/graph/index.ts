import type { Role, Toolchain, Tree } from "forge-agent";
import type { GraphReading } from "./build-graph.js";
import type { CodeGraph } from "./code-graph.js";

export {
  type DeclaredSymbol,
  type FileLinks,
  type GraphAdapter,
  importsAny,
  isUpperCase,
  kindByName,
} from "./adapter.js";
export { CHARACTERS_PER_TOKEN, contextBudget, withinTokens } from "./budget.js";
export { literalValue, stringValue } from "./literals.js";
export { type CodeSymbol, type ImportedName, OUTLINES_TABLE, type Outline, type SwitchOutline } from "./outline.js";
export { endingsOf, foldersAbove, indexBy, nearestTo, withoutExtension } from "./paths.js";
export { rankByTerms, termsOf, wordsOf } from "./words.js";
export type { CodeGraph };

/** Parses in the pool the files whose blobs the cache doesn't know, and resolves every import. */
export const readGraph = async (
  tree: Tree,
  roleOf: (path: string) => Role,
  reading: GraphReading,
): Promise<CodeGraph> => (await import("./build-graph.js")).buildGraph(tree, roleOf, reading);

/** A toolchain's `reach`, from the import graph. */
export function reachBy(roleOf: (path: string) => Role): NonNullable<Toolchain["reach"]> {
  const graphs = new WeakMap<Tree, Promise<CodeGraph>>();
  return async (tree, paths, reading) => {
    const graph = graphs.get(tree) ?? readGraph(tree, roleOf, reading);
    graphs.set(tree, graph);
    return (await graph).testsReaching(paths);
  };
}
