import { termsOf } from "forge-agent/api";

/** A run of lines that search ranks as one. */
export interface Passage {
  line: number;
  endLine: number;
  terms: string[];
}

const [MIN_LINES, MAX_LINES] = [4, 40];
/** A longer line is data or generated code. */
const MAX_LINE_LENGTH = 400;

export const linesOf = (text: string): string[] =>
  text.split("\n").map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd());

/** Runs in a thread of the pool. `starts` are the lines on which a file's symbols begin. */
export const readPassages = (files: { text: string; starts: number[] }[]): Passage[][] =>
  files.map(({ text, starts }) => passagesOf(linesOf(text), starts));

export function passagesOf(lines: readonly string[], starts: readonly number[]): Passage[] {
  // A symbol's comment and decorators stand right above it, after a blank line.
  const cuts = new Set(
    starts.map((start) => {
      const above = lines.slice(Math.max(0, start - 12), start - 1);
      const blank = above.lastIndexOf("");
      return blank < 0 ? start : start - (above.length - 1 - blank);
    }),
  );
  const passages: Passage[] = [];
  for (let line = 1, next = 2; line <= lines.length; next++) {
    const length = next - line;
    if (next <= lines.length && length < MAX_LINES && !(cuts.has(next) && length >= MIN_LINES)) continue;
    const terms = termsOf(lines.slice(line - 1, next - 1).join("\n"));
    if (terms.length > 0) passages.push({ line, endLine: next - 1, terms });
    line = next;
  }
  return passages;
}
