import type { CheckedFile } from "forge-agent";

export interface Line {
  /** From 1. */
  line: number;
  text: string;
}

/** The new and changed lines that match `hint`. A file with no match costs one search. */
export function changedLinesWith(hint: RegExp, { after, changedLines }: CheckedFile): Line[] {
  if (after === null || changedLines.length === 0 || !hint.test(after)) return [];
  const lines = after.split("\n");
  return changedLines
    .filter((line) => hint.test(lines[line - 1] ?? ""))
    .map((line) => ({ line, text: (lines[line - 1] ?? "").trimEnd() }));
}

const MAX_LINE_LENGTH = 300;

/** The line up to an offset. Of a very long one, only the end. */
export function lineBefore(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - MAX_LINE_LENGTH), at);
  return before.slice(before.lastIndexOf("\n") + 1);
}
