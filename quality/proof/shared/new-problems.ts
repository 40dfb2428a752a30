// The one comparison with the base, for the toolchains' linters and for the project's own steps.
import { posix } from "node:path";
import type { Change, Diagnostic } from "forge-agent";

/**
 * Returns the problems of the head that the base doesn't have. A moved file keeps its old problems, and a second copy of
 * an old problem is new.
 */
export function findNewProblems<Problem extends Diagnostic>(
  change: Change,
  head: readonly Problem[],
  base: readonly Diagnostic[],
): Problem[] {
  const files = new Map(change.files.map((file) => [file.path, file]));
  const keyOf = (file: string | undefined, message: string) => `${file}\0${message}`;
  const unmatched = new Map<string, number>();
  for (const { file, message } of base) {
    const key = keyOf(file, message);
    unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  }

  const isOnChangedLine = ({ file, line }: Diagnostic) =>
    Number(files.get(file ?? "")?.changedLines.includes(line ?? 0) ?? false);
  // If a message appears once more than before, show the one on a changed line.
  const ordered = head.toSorted((a, b) => isOnChangedLine(a) - isOnChangedLine(b));
  return ordered.filter(({ file, message }) => {
    const key = keyOf(files.get(file ?? "")?.movedFrom ?? file, message);
    const left = unmatched.get(key) ?? 0;
    if (left > 0) unmatched.set(key, left - 1);
    return left === 0;
  });
}

/** What one command printed on each side of a change. `folder` is where in the repository it ran. */
export interface Outputs {
  change: Change;
  folder: string;
  head: string;
  base: string;
}

/** `a.py:3:1`, `a.ts(3,1)`, `line 3`, and the number that starts a line of a listing. */
const POSITION = /(?<=[^\s\d:]):\d+(:\d+)?|\(\d+, ?\d+\)|\b(lines?|col(umn)?) \d+|^\s*>?\s*\d+(:\d+|:|\s*\|)/gi;
/** Durations, and times of day. */
const TIME = /\b(\d+(\.\d+)? ?([nµm]?s|m|min|secs?|seconds?))+\b|\d\d:\d\d:\d\d(\.\d+)?/g;
const PATH = /[\w@./-]+/g;

/** Takes each line of an output as one problem, and returns the new ones. Positions and durations aren't compared. */
export function findNewLines({ change, folder, head, base }: Outputs, { ignoreNumbers = false } = {}): string[] {
  const isFile = (path: string) => change.head.has(path) || change.base.has(path);
  const toProblem = (text: string) => {
    const named = [...text.matchAll(PATH)].find(([word]) => isFile(posix.join(folder, word)));
    const said = named ? `${text.slice(0, named.index)}FILE${text.slice(named.index + named[0].length)}` : text;
    const message = said.replace(TIME, "").replace(POSITION, "").replace(/\s+/g, " ").trim();
    return {
      text,
      file: named && posix.join(folder, named[0]),
      message: ignoreNumbers ? message.replace(/\d+/g, "0") : message,
    };
  };
  const read = (output: string) =>
    output
      .split("\n")
      .map(toProblem)
      .filter(({ message }) => message !== "");
  return findNewProblems(change, read(head), read(base)).map(({ text }) => text);
}
