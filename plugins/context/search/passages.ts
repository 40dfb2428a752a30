import { termsOf } from "#shared";

/** A run of lines that search ranks as one. */
export interface Passage {
  line: number;
  endLine: number;
  terms: string[];
}

const MIN_LINES = 4;
const MAX_LINES = 40;
/** A longer line is data or generated code. */
const MAX_LINE_LENGTH = 400;

export const linesOf = (text: string): string[] =>
  text.split("\n").map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd());

/** Runs in a thread of the pool. `starts` are the lines on which a file's symbols begin. */
export const readPassages = (files: { text: string; starts: number[] }[]): Passage[][] =>
  files.map(({ text, starts }) => passagesOf(linesOf(text), starts));

export function passagesOf(lines: readonly string[], starts: readonly number[]): Passage[] {
  // A symbol's comment and decorators come right above it, after a blank line.
  const cuts = new Set(
    starts.map((start) => {
      const above = lines.slice(Math.max(0, start - 12), start - 1);
      const blank = above.lastIndexOf("");
      return blank < 0 ? start : start - (above.length - 1 - blank);
    }),
  );
  const passages: Passage[] = [];
  let first = 1;
  for (let last = 1; last <= lines.length; last++) {
    const length = last - first + 1;
    const endsHere = last === lines.length || length >= MAX_LINES || (cuts.has(last + 1) && length >= MIN_LINES);
    if (!endsHere) continue;
    const terms = termsOf(lines.slice(first - 1, last).join("\n"));
    if (terms.length > 0) passages.push({ line: first, endLine: last, terms });
    first = last + 1;
  }
  return passages;
}
