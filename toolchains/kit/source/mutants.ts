import type { FileChange, Mutant } from "forge-agent";
import type { Dialect } from "./dialect.js";
import { inlineTestsOf } from "./inline-tests.js";
import { Source } from "./source-file.js";
import { holds, splice } from "./text.js";

const MAX_MUTANTS = 200;

/** Breaks of the changed lines. Each line and each file gets its first before any gets its second, since time may run out. */
export function mutants(dialect: Dialect, { files }: { files: FileChange[] }): Mutant[] {
  const ranked = files.flatMap(({ path, after, changedLines }) => {
    const source = new Source(dialect, path, after ?? "");
    if (!source.root || !dialect.mutations) return [];
    const tests = inlineTestsOf(dialect, source);
    const takenOn = new Map(changedLines.map((line) => [line, 0]));
    let line = 0;
    let lineEnd = -1;
    let place = 0;
    return dialect
      .mutations(source.root)
      .sort((a, b) => a.start - b.start)
      .flatMap((mutation) => {
        for (; lineEnd < mutation.start; line++) {
          const next = source.text.indexOf("\n", lineEnd + 1);
          lineEnd = next < 0 ? Infinity : next;
        }
        const round = takenOn.get(line);
        if (round === undefined || tests.some((block) => holds(block, mutation))) return [];
        takenOn.set(line, round + 1);
        return [{ source, mutation, line, round, place: place++ }];
      });
  });
  return ranked
    .sort((a, b) => a.round - b.round || a.place - b.place)
    .slice(0, MAX_MUTANTS)
    .map(({ source: { path, text }, mutation, line }) => ({
      file: path,
      line,
      description:
        mutation.description ?? `\`${text.slice(mutation.start, mutation.end)}\` replaced by \`${mutation.text}\``,
      edits: { [path]: splice(text, [mutation]) },
    }));
}
