import { diffArrays } from "diff";

/** One file in three states. */
export interface Versions {
  /** As the worker left it, and the numbers of the lines that it wrote, from 1. */
  text: string;
  changedLines: readonly number[];
  formatted: string;
  /** What the formatter makes of the base's file. */
  formattedBase: string;
}

/** The same stretch of code before and after formatting. Blank lines are stretches of their own. */
interface Segment {
  before: string[];
  after: string[];
  isBlank: boolean;
  isWorkers: boolean;
}

const DIFF_MILLISECONDS = 3000;

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const indentOf = ([line = ""]: string[]) => line.match(/^[ \t]*/)?.[0];
const withoutReturns = (text: string) => text.replaceAll("\r\n", "\n");

/**
 * For a file that the base has unformatted: the worker's lines formatted, and the old ones as they are.
 * Half a formatting can change what code means, so the caller must check that the result formats to `formatted`.
 */
export function formatOwnLines({ text, changedLines, formatted, formattedBase }: Versions): string {
  const segments = splitSegments(linesOf(text), linesOf(withoutReturns(formatted)), new Set(changedLines));
  if (!segments) return text;
  const base = `\n${withoutReturns(formattedBase)}`;
  const taken = new Set<Segment>();
  let lastOld: Segment | undefined;
  let fitsIn = true;
  for (const segment of segments.filter(({ isBlank }) => !isBlank)) {
    if (segment.isWorkers) {
      // Among old lines that are indented in another way, the worker's stay indented as those are.
      if (lastOld) fitsIn = indentOf(lastOld.before) === indentOf(lastOld.after);
      fitsIn ||= indentOf(segment.after) === "";
      if (fitsIn) taken.add(segment);
      lastOld = undefined;
    } else {
      // Old lines that were in order change only for the worker's sake, as where a column widens.
      if (base.includes(`\n${withoutReturns(segment.before.join(""))}`)) taken.add(segment);
      lastOld = segment;
    }
  }

  const isTakenWork = (segment?: Segment) => segment?.isWorkers && taken.has(segment);
  const ending = linesOf(text)[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  return segments
    .map((segment, at) => {
      const bordersOnWork = segment.isBlank && (isTakenWork(segments[at - 1]) || isTakenWork(segments[at + 1]));
      const before = segment.before.join("");
      const after = segment.after.join("");
      const isRewritten = (taken.has(segment) || bordersOnWork) && withoutReturns(before) !== after;
      return isRewritten ? after.replaceAll("\n", ending) : before;
    })
    .join("");
}

/** A formatter keeps the words. So both texts are cut wherever the same word starts a line in each. */
function splitSegments(before: string[], after: string[], changed: Set<number>): Segment[] | undefined {
  const old = wordsOf(before);
  const now = wordsOf(after);
  const options = { timeout: DIFF_MILLISECONDS, comparator: (a: Word, b: Word) => a.text === b.text };
  const parts = diffArrays(old, now, options);
  if (!parts) return undefined;
  const cuts: [number, number][] = [];
  let inOld = 0;
  let inNew = 0;
  for (const { count, added, removed } of parts)
    for (let step = 0; step < count; step++) {
      const a = added ? undefined : old[inOld++];
      const b = removed ? undefined : now[inNew++];
      if (a?.startsLine && b?.startsLine) cuts.push([a.line, b.line]);
    }
  cuts.push([before.length, after.length]);

  let startOld = 0;
  let startNew = 0;
  return cuts.flatMap(([endOld, endNew]) => {
    const [codeOld, blankOld] = splitBlankEnd(before.slice(startOld, endOld));
    const [codeNew, blankNew] = splitBlankEnd(after.slice(startNew, endNew));
    const isWorkers = codeOld.some((_, offset) => changed.has(startOld + offset + 1));
    startOld = endOld;
    startNew = endNew;
    return [
      { before: codeOld, after: codeNew, isBlank: false, isWorkers },
      { before: blankOld, after: blankNew, isBlank: true, isWorkers: false },
    ];
  });
}

interface Word {
  text: string;
  line: number;
  startsLine: boolean;
}

const wordsOf = (lines: string[]): Word[] =>
  lines.flatMap((content, line) =>
    (content.match(/[\p{L}\p{N}_]+/gu) ?? []).map((text, at) => ({ text, line, startsLine: at === 0 })),
  );

function splitBlankEnd(lines: string[]): [string[], string[]] {
  const end = lines.findLastIndex((line) => line.trim() !== "") + 1;
  return [lines.slice(0, end), lines.slice(end)];
}
