import type { Role, Toolchain, Tree } from "forge-agent";
import { type ImportGraph, readImportGraph } from "#graph";

/** Makes a toolchain's `reach` from the import graph. The language needs a `GraphAdapter`. */
export function reachBy(roleOf: (path: string) => Role): NonNullable<Toolchain["reach"]> {
  const graphs = new WeakMap<Tree, Promise<ImportGraph>>();
  return async (tree, paths, reading) => {
    const graph = graphs.get(tree) ?? readImportGraph(tree, roleOf, reading);
    graphs.set(tree, graph);
    return (await graph).testsReaching(paths);
  };
}
