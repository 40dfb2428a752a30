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
