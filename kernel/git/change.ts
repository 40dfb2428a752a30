import { splitNul } from "./git.js";
import type { Repository } from "./repository.js";
import { type Blob, blobsOnlyIn, MAX_TEXT_BYTES, readEntries, readTree, relativeTo, type Tree } from "./tree.js";

/** One changed file, with its text before and after. */
export interface FileChange {
  path: string;
  /** Text, or null where the file is absent (or is not text). A moved file is one that goes and one that comes. */
  before: string | null;
  after: string | null;
  /** Bytes in the head. Absent for a deleted file, a symbolic link and a submodule. */
  size?: number;
  /** Where git takes an added file to have come from. */
  movedFrom?: string;
  /** The lines of `after` that are new or changed, from 1. For a moved file, against where it came from. */
  changedLines: number[];
  /** Lines added plus lines deleted. */
  churn: number;
}

/** The difference between two trees. */
export interface Change {
  base: Tree;
  head: Tree;
  files: FileChange[];
  /** Set where the change is over `MAX_CHANGE_BYTES`: its largest new file. No file's text is then read. */
  oversized?: { path: string; size: number };
}

/** The limit for one new file, and for all the new text of a change. GitHub refuses a push of a larger file. */
export const MAX_CHANGE_BYTES = 100_000_000;

const HUNK = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;

type ChangedLines = Pick<FileChange, "path" | "movedFrom" | "changedLines" | "churn">;

/** Sizes are looked at first, so that neither git nor Forge loads a file that is too large to read. */
export async function readChange(repository: Repository, from: string, to: string): Promise<Change> {
  const [base, head] = await Promise.all([readTree(repository, from), readTree(repository, to)]);
  const [old, current] = await Promise.all([readEntries(repository, base.id), readEntries(repository, head.id)]);
  const removed = blobsOnlyIn(old, current);
  const added = blobsOnlyIn(current, old);
  const origins = new Map(removed.filter(({ path }) => !head.has(path)).map(({ id, path }) => [id, path]));
  const oversized = findOversized(added.filter(({ id }) => !origins.has(id)));
  const isSkipped = ({ size }: Blob) => oversized !== undefined || size > MAX_TEXT_BYTES;
  const withoutSkipped = (tree: Tree, blobs: Blob[]) =>
    repository.edit(tree.id, Object.fromEntries(blobs.filter(isSkipped).map(({ path }) => [path, null])));
  const skipped = [...removed, ...added].filter(isSkipped);

  // Git diffs the trees without the skipped files. Those are then listed with no lines.
  const [left, right] =
    skipped.length > 0
      ? await Promise.all([withoutSkipped(base, removed), withoutSkipped(head, added)])
      : [base.id, head.id];
  const changed = new Map((await readChangedLines(repository, left, right)).map((file) => [file.path, file]));
  for (const { path, id } of skipped) {
    if (changed.has(path)) continue;
    const movedFrom = base.has(path) ? undefined : origins.get(id);
    changed.set(path, { path, movedFrom, changedLines: [], churn: 0 });
  }

  const paths = oversized ? [] : [...changed.keys()];
  const [before, after] = await Promise.all([base.readAll(paths), head.readAll(paths)]);
  const files = [...changed.values()].map((file, index) => {
    const entry = current.get(file.path);
    const size = entry?.mode.startsWith("100") ? entry.size : undefined;
    return { ...file, size, before: before[index] ?? null, after: after[index] ?? null };
  });
  return { base, head, files, oversized };
}

function findOversized(added: Blob[]): Change["oversized"] {
  const [largest] = added.toSorted((a, b) => b.size - a.size);
  const toRead = added.reduce((sum, { size }) => sum + (size > MAX_TEXT_BYTES ? 0 : size), 0);
  const isOver = largest && Math.max(largest.size, toRead) > MAX_CHANGE_BYTES;
  return isOver ? { path: largest.path, size: largest.size } : undefined;
}

async function readChangedLines(repository: Repository, from: string, to: string): Promise<ChangedLines[]> {
  // `--text` keeps a .gitattributes entry from hiding lines. Each file's patch follows in the order of the listing.
  const diff = (...args: string[]) =>
    repository.git(["diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", ...args, from, to]);
  const [listing, patch] = await Promise.all([diff("-z", "--name-status"), diff("-U0", "--text")]);
  const patches = patch
    .split(/(?:^|\n)diff --git /)
    .slice(1)
    .values();
  const listed = splitNul(listing).values();
  const files: ChangedLines[] = [];
  for (const status of listed) {
    const movedFrom = status.startsWith("R") ? listed.next().value : undefined;
    const file = { path: listed.next().value ?? "", movedFrom, changedLines: [] as number[], churn: 0 };
    // A file that changes type, such as to a link, comes as two patches.
    if (status === "T") patches.next();
    for (const [, deleted = 1, start, added = 1] of (patches.next().value ?? "").matchAll(HUNK)) {
      file.churn += Number(deleted) + Number(added);
      for (let offset = 0; offset < Number(added); offset++) file.changedLines.push(Number(start) + offset);
    }
    if (movedFrom) files.push({ path: movedFrom, changedLines: [], churn: 0 });
    files.push(file);
  }
  return files;
}

/** The change as one project in the repository sees it. */
export const changeWithin = (folder: string, { base, head, files }: Change): Change => ({
  base: base.within(folder),
  head: head.within(folder),
  files: files.flatMap((file) => {
    const path = relativeTo(folder, file.path);
    return path ? [{ ...file, path, movedFrom: file.movedFrom && relativeTo(folder, file.movedFrom) }] : [];
  }),
});
