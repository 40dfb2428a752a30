import type { Reading, Role, Toolchain, Tree } from "forge-agent";
import { ImportGraph } from "./import-graph.js";
import { indexSources } from "./index-sources.js";

export const readImportGraph = async (
  tree: Tree,
  roleOf: (path: string) => Role,
  reading: Reading,
): Promise<ImportGraph> => new ImportGraph(tree, await indexSources(tree, reading), roleOf);

/** Makes a toolchain's `reach` from the import graph. The language needs a `GraphAdapter`. */
export function reachBy(roleOf: (path: string) => Role): NonNullable<Toolchain["reach"]> {
  const graphs = new WeakMap<Tree, Promise<ImportGraph>>();
  return async (tree, paths, reading) => {
    const graph = graphs.get(tree) ?? readImportGraph(tree, roleOf, reading);
    graphs.set(tree, graph);
    return (await graph).testsReaching(paths);
  };
}
