import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { FileChange } from "forge-agent";

const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
/** A name with whatever qualifies it: `shop.cart.total`, `../cart.js`, `crate::cart`. */
const REFERENCE = /[\p{L}\p{N}_$@./:-]+/gu;
/** A name, a number or an operator: all but the punctuation that wrapping a line adds. */
const WORD = /[\p{L}\p{N}_$]+|[^\s,()]/gu;
/** Bounds the work on a file with thousands of lines of one shape. */
const CANDIDATES = 20;

type Rename = [from: string, to: string];

const stemOf = (path: string): string => posix.parse(path).name;
const namesIn = (text: string): string[] => text.match(NAME) ?? [];
const shapeOf = (line: string): string => line.trim().replace(REFERENCE, "#");

/** The renames that a change makes, learnt as its files are read. The first line that shows one is the rename itself. */
export class Renames {
  private readonly known = new Map<string, string>();
  private readonly moves: Rename[];

  constructor(files: readonly FileChange[]) {
    this.moves = files.flatMap(({ path, movedFrom }): Rename[] => (movedFrom ? [[movedFrom, path]] : []));
  }

  /** For each file, how many of its changed lines do more than follow a rename. */
  countOtherLines(files: readonly FileChange[]): number[] {
    const counted = files.map((file) => {
      const knownBefore = this.known.size;
      const lines = file.churn - 2 * this.countRenamedLines(file);
      return { file, lines, showsRename: this.known.size > knownBefore };
    });
    return counted.map(({ file, lines, showsRename }) => (!showsRename && this.isOnlyRenamed(file) ? 0 : lines));
  }

  /** A formatter may sort or wrap the lines that a rename touched, so this compares the words, in any order. */
  private isOnlyRenamed({ before, after }: FileChange): boolean {
    const wordsIn = (text: string | null): string[] => text?.match(WORD) ?? [];
    const [old, now] = [wordsIn(before), wordsIn(after)];
    const remaining = new Set(now);
    const renamed = old.map((word) => (remaining.has(word) ? word : (this.known.get(word) ?? word)));
    return !isDeepStrictEqual(renamed, old) && isDeepStrictEqual(renamed.toSorted(), now.toSorted());
  }

  /** How many of a file's changed lines differ from an old line only by a rename or a move that is known already. */
  private countRenamedLines({ before, after, changedLines, movedFrom }: FileChange): number {
    if (before === null || after === null) return 0;
    const lines = after.split("\n");
    const removed = removedByShape(before.split("\n"), lines, new Set(changedLines));
    const taken = new Set(namesIn(before));
    let count = 0;
    for (const line of changedLines.map((number) => lines[number - 1] ?? "")) {
      const candidates = removed.get(shapeOf(line)) ?? [];
      const matches = candidates.slice(0, CANDIDATES).flatMap((old, index) => {
        const renames = this.renamesBetween(old, line, movedFrom !== undefined);
        const fresh = renames?.filter(([from, to]) => this.known.get(from) !== to);
        // A name can't be renamed to two others, nor to one that the file has already.
        return fresh?.every(([from, to]) => !this.known.has(from) && !taken.has(to)) ? [{ index, fresh }] : [];
      });
      const [match] = matches.sort((a, b) => a.fresh.length - b.fresh.length);
      if (!match) continue;
      candidates.splice(match.index, 1);
      for (const [from, to] of match.fresh) this.known.set(from, to);
      if (match.fresh.length === 0) count++;
    }
    return count;
  }

  /** The names that must be replaced to turn one line into the other, or undefined if that isn't enough. */
  private renamesBetween(old: string, line: string, inMovedFile: boolean): Rename[] | undefined {
    if (old.trim() === line.trim()) return undefined;
    const now = line.match(REFERENCE) ?? [];
    const renames: Rename[] = [];
    for (const [index, from] of (old.match(REFERENCE) ?? []).entries()) {
      const to = now[index] ?? "";
      if (from === to || this.followsMove(from, to, inMovedFile)) continue;
      if (from.replace(NAME, "#") !== to.replace(NAME, "#")) return undefined;
      const newNames = namesIn(to);
      const pairs = namesIn(from).map((name, at): Rename => [name, newNames[at] ?? ""]);
      renames.push(...pairs.filter(([name, newName]) => name !== newName));
    }
    return renames;
  }

  /** Both name a file that moved, or the same file as seen from one that moved. */
  private followsMove(from: string, to: string, inMovedFile: boolean): boolean {
    if (inMovedFile && from.startsWith(".") && namesIn(from).at(-1) === namesIn(to).at(-1)) return true;
    const isPath = (reference: string) => /[./:]/.test(reference);
    if (!isPath(from) && !isPath(to)) return false;
    return this.moves.some(([old, path]) => from.includes(stemOf(old)) && to.includes(stemOf(path)));
  }
}

function removedByShape(before: string[], after: string[], changed: Set<number>): Map<string, string[]> {
  const kept = new Map<string, number>();
  for (const [index, line] of after.entries()) if (!changed.has(index + 1)) kept.set(line, (kept.get(line) ?? 0) + 1);
  const removed = new Map<string, string[]>();
  for (const line of before) {
    const copies = kept.get(line) ?? 0;
    if (copies > 0) {
      kept.set(line, copies - 1);
      continue;
    }
    const alike = removed.get(shapeOf(line)) ?? [];
    alike.push(line);
    removed.set(shapeOf(line), alike);
  }
  return removed;
}
