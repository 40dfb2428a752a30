import { posix } from "node:path";
import type { CodeGraph } from "forge-agent/api";

const SIDE_FOLDERS = ["scripts", "tools", "examples", "example", "bench", "benches", "benchmarks", "docs", "hack"];
const ENTRY_NAMES = ["main", "__main__", "app", "server", "cli"];

/** Whether a path is in a folder of scripts, examples or other code that is not the product. */
export const isAuxiliary = (path: string): boolean => path.split("/").some((folder) => SIDE_FOLDERS.includes(folder));

export const hasEntryName = (path: string): boolean => ENTRY_NAMES.includes(posix.parse(path).name.toLowerCase());

export function isEntryPoint(graph: CodeGraph, path: string): boolean {
  if (graph.roleOf(path) !== "code") return false;
  if (graph.outlines.get(path)?.isEntryPoint) return true;
  return hasEntryName(path) && graph.importersOf(path).every((other) => graph.isTest(other));
}
