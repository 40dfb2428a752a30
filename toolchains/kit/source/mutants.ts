import type { FileChange } from "forge-agent";
import type { Mutant } from "#shared";
import type { Dialect, Mutation } from "./dialect.js";
import { inlineTestsOf } from "./inline-tests.js";
import { Source } from "./source-file.js";
import { holds, splice } from "./text.js";

const MAX_MUTANTS = 200;

interface RankedMutation {
  source: Source;
  mutation: Mutation;
  line: number;
  /** How many mutations of its line, and of its file, come before it. */
  indexInLine: number;
  indexInFile: number;
}

/** The mutations of a file's changed lines, outside its inline tests. */
function mutationsIn(dialect: Dialect, { path, after, changedLines }: FileChange): RankedMutation[] {
  const source = new Source(dialect, path, after ?? "");
  if (!source.root || !dialect.mutations) return [];
  const tests = inlineTestsOf(dialect, source);
  const countByLine = new Map(changedLines.map((line) => [line, 0]));
  const ranked: RankedMutation[] = [];
  let line = 0;
  let lineEnd = -1;
  for (const mutation of dialect.mutations(source.root).sort((a, b) => a.start - b.start)) {
    while (lineEnd < mutation.start) {
      const next = source.text.indexOf("\n", lineEnd + 1);
      lineEnd = next < 0 ? Infinity : next;
      line++;
    }
    const indexInLine = countByLine.get(line);
    if (indexInLine === undefined || tests.some((block) => holds(block, mutation))) continue;
    countByLine.set(line, indexInLine + 1);
    ranked.push({ source, mutation, line, indexInLine, indexInFile: ranked.length });
  }
  return ranked;
}

function toMutant({ source: { path, text }, mutation, line }: RankedMutation): Mutant {
  const original = text.slice(mutation.start, mutation.end);
  const description = mutation.description ?? `\`${original}\` replaced by \`${mutation.text}\``;
  return { file: path, line, description, edits: { [path]: splice(text, [mutation]) } };
}

/** Mutants of the changed lines. Time may run out, so each line and each file gets its first before any gets a second. */
export const mutants = (dialect: Dialect, { files }: { files: FileChange[] }): Mutant[] =>
  files
    .flatMap((file) => mutationsIn(dialect, file))
    .sort((a, b) => a.indexInLine - b.indexInLine || a.indexInFile - b.indexInFile)
    .slice(0, MAX_MUTANTS)
    .map(toMutant);
