// The entry `#graph`: the import graph, which the `graph` service and each toolchain's `reach` rest on. Not public.

export { ImportGraph, readImportGraph } from "./import-graph.js";
export { foldersAbove, indexBy, nearestTo, pathSuffixes, withoutExtension } from "./paths.js";
