import type { Receipt, Repository } from "forge-agent";
import { splitNul } from "#kernel";
import { showInvisibleCharacters } from "#shared";

/** A line of a diff as a person reads it, with every invisible character spelled out. */
export interface DiffLine {
  /** `file` opens a file. `info` is git's word on it, such as a hunk's header. `warning` is Forge's. */
  kind: "file" | "info" | "warning" | "added" | "removed" | "context";
  text: string;
  /** It was added, and no passing test ran it. */
  neverRan?: true;
}

type FileLines = NonNullable<Receipt["unexecuted"]>[number];

const KINDS: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed", " ": "context" };
const HUNK_HEADER = /^@@ -\S+ \+(\d+)/;

/** Reads a diff, as a list of lines for each file. It marks the lines that `receipt` lists as never run. */
export async function readDiff(
  repository: Repository,
  base: string,
  head: string,
  receipt?: Receipt,
): Promise<DiffLine[][]> {
  const unexecuted = receipt ? await listUnexecutedAt(repository, head, receipt) : [];
  return parseDiff(await repository.diff(base, head), unexecuted);
}

/** The receipt's line numbers hold only in the files that are the same in its tree and at `head`. */
async function listUnexecutedAt(repository: Repository, head: string, { tree, unexecuted = [] }: Receipt) {
  if (unexecuted.length === 0) return [];
  const differing = await repository.gitOrUndefined(["diff-tree", "-r", "-z", "--name-only", tree, head]);
  if (differing === undefined) return [];
  const changed = new Set(splitNul(differing));
  return unexecuted.filter(({ file }) => !changed.has(file));
}

/** Splits git's output into files and lines. Only a line feed ends a line, as in git. */
function parseDiff(text: string, unexecuted: readonly FileLines[]): DiffLine[][] {
  const files = text ? text.split(/\n(?=diff --git )/) : [];
  return files.map((file) => parseFile(file.split("\n"), unexecuted));
}

function parseFile([title = "", ...lines]: string[], unexecuted: readonly FileLines[]): DiffLine[] {
  const firstHunk = lines.findIndex((line) => HUNK_HEADER.test(line));
  const header = firstHunk < 0 ? lines : lines.slice(0, firstHunk);
  // Git ends a path that has spaces with a tab.
  const ranges = unexecuted.find(({ file }) => header.some((line) => line.trimEnd() === `+++ b/${file}`))?.lines;
  const all: DiffLine[] = [
    { kind: "file", text: title },
    ...header.filter((line) => !/^(index|---|\+\+\+) /.test(line)).map((text) => ({ kind: "info" as const, text })),
    ...explainLineEndings(parseHunks(lines.slice(header.length), ranges ?? [])),
  ];
  return all.map((line) => ({ ...line, text: showInvisibleCharacters(line.text) }));
}

function parseHunks(lines: string[], unexecuted: FileLines["lines"]): DiffLine[] {
  let next = 0;
  return lines.map((text) => {
    const kind = KINDS[text.charAt(0)] ?? "info";
    const number = next;
    if (kind === "info") next = Number(text.match(HUNK_HEADER)?.[1] ?? next);
    else if (kind !== "removed") next++;
    const neverRan = kind === "added" && unexecuted.some(([from, to]) => from <= number && number <= to);
    return neverRan ? { kind, text, neverRan } : { kind, text };
  });
}

/** Says how the lines end, unless all end in LF. Where all end in CRLF, that is said once instead of on each line. */
function explainLineEndings(lines: DiffLine[]): DiffLine[] {
  // Git follows a line that has no ending with "\ No newline at end of file".
  const ended = new Set(lines.filter(({ kind }, at) => kind !== "info" && !lines[at + 1]?.text.startsWith("\\")));
  const endingsWithout = (kind?: DiffLine["kind"]) => {
    const side = [...ended].filter((line) => line.kind !== kind);
    return [...new Set(side.map(({ text }) => (text.endsWith("\r") ? "CRLF" : "LF")))].sort().join(" and ");
  };
  const [before, after, overall] = [endingsWithout("added"), endingsWithout("removed"), endingsWithout()];
  if (!overall.includes("CRLF")) return lines;
  if (overall === "CRLF") {
    const trimmed = lines.map((line) => (ended.has(line) ? { ...line, text: line.text.slice(0, -1) } : line));
    return [{ kind: "warning", text: "These lines end in CRLF." }, ...trimmed];
  }
  const isChange = before && after && before !== after;
  const text = isChange ? `Line endings change from ${before} to ${after}.` : "These lines mix CRLF and LF endings.";
  return [{ kind: "warning", text }, ...lines];
}
