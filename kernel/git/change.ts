import { fields } from "./git.js";
import type { Repository } from "./repository.js";
import { inside, readTree, type Tree } from "./tree.js";

export interface FileChange {
  path: string;
  /** Text, or null where the file is absent (or is not text). A moved file is one that goes and one that comes. */
  before: string | null;
  after: string | null;
  /** Where git takes an added file to have come from. */
  movedFrom?: string;
  /** The lines of `after` that are new or changed, from 1. For a moved file, against where it came from. */
  changedLines: number[];
  /** Lines added plus lines deleted. */
  churn: number;
}

export interface Change {
  base: Tree;
  head: Tree;
  files: FileChange[];
}

const HUNK = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;

export async function readChange(repository: Repository, from: string, to: string): Promise<Change> {
  // `--text` keeps a .gitattributes entry from hiding lines. Each file's patch follows in the order of the listing.
  const diff = (...args: string[]) =>
    repository.git(["diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", ...args, from, to]);
  const [base, head, listing, patch] = await Promise.all([
    readTree(repository, from),
    readTree(repository, to),
    diff("-z", "--name-status"),
    diff("-U0", "--text"),
  ]);
  const patches = patch
    .split(/(?:^|\n)diff --git /)
    .slice(1)
    .values();
  const listed = fields(listing).values();
  const files: Omit<FileChange, "before" | "after">[] = [];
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
  const paths = files.map(({ path }) => path);
  const [before, after] = await Promise.all([base.readAll(paths), head.readAll(paths)]);
  return {
    base,
    head,
    files: files.map((file, i) => ({ ...file, before: before[i] ?? null, after: after[i] ?? null })),
  };
}

/** The change as one project in the repository sees it. */
export const changeWithin = (folder: string, { base, head, files }: Change): Change => ({
  base: base.within(folder),
  head: head.within(folder),
  files: files.flatMap((file) => {
    const path = inside(folder, file.path);
    return path ? [{ ...file, path, movedFrom: file.movedFrom && inside(folder, file.movedFrom) }] : [];
  }),
});
