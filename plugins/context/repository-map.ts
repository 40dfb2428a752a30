import { posix } from "node:path";
import { type CodeGraph, withinTokens } from "forge-agent/api";
import { someOf } from "#shared";

const ITERATIONS = 15;
const DAMPING = 0.7;
/** The share of the rank that starts at the files in focus. */
const FOCUS_SHARE = 0.8;

/** PageRank over imports: a file ranks high if the task's files, or many others, import it. */
function rankFiles(graph: CodeGraph, focus: readonly string[]): string[] {
  const files = [...graph.outlines.keys()];
  const start = (path: string) =>
    (1 - FOCUS_SHARE) / files.length + (focus.includes(path) ? FOCUS_SHARE / focus.length : 0);
  let rank = new Map(files.map((path) => [path, start(path)]));
  for (let round = 0; round < ITERATIONS; round++) {
    const next = new Map(files.map((path) => [path, start(path)]));
    for (const [path, weight] of rank) {
      const imports = graph.importsOf(path);
      for (const used of imports) next.set(used, (next.get(used) ?? 0) + (DAMPING * weight) / imports.length);
    }
    rank = next;
  }
  const weightOf = (path: string) => (rank.get(path) ?? 0) + Number(focus.includes(path)) * files.length;
  return files.sort((a, b) => weightOf(b) - weightOf(a));
}

/** Source files with the names that each exports, by path. If not all fit, those that matter most to `focus` do. */
export function repositoryMap(graph: CodeGraph, focus: readonly string[], tokens: number): string {
  const ranked = rankFiles(graph, focus);
  const entries = ranked
    .filter((path) => !graph.isTest(path))
    .map((path) => {
      const names = graph.exportsOf(path).flatMap(({ name, owner }) => owner ?? name);
      return names.length > 0 ? `${path}: ${someOf([...new Set(names)], 12)}` : path;
    });
  const folders = new Set([...graph.outlines.keys()].filter((path) => graph.isTest(path)).map(posix.dirname));
  const tests = folders.size > 0 ? [`Tests are in: ${someOf([...folders].sort(), 5)}`] : [];
  const lines = withinTokens([...tests, ...entries], tokens).split("\n");
  const isFile = (line: string) => entries.includes(line);
  return [...lines.filter(isFile).sort(), ...lines.filter((line) => !isFile(line))].join("\n");
}
