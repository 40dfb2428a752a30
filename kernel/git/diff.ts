import { type Blob, blobsOnlyIn, readEntries, readTree, type Tree, type TreeSource } from "./tree.js";

/** The part of a repository that a diff takes. */
interface DiffSource extends TreeSource {
  edit(treeish: string, edits: Record<string, null>): Promise<string>;
}

const DIFF = ["-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", "--text", "--no-ext-diff", "--no-textconv"];

/**
 * Forge decides what is text, because git would let a .gitattributes entry or one NUL byte hide code.
 * Git diffs the trees without the other files, and those are named at the end.
 */
export async function readUnifiedDiff(repository: DiffSource, from: string, to: string): Promise<string> {
  const [base, head] = await Promise.all([readTree(repository, from), readTree(repository, to)]);
  const [old, current] = await Promise.all([readEntries(repository, base.id), readEntries(repository, head.id)]);
  const [removed, added] = await Promise.all([
    findUnreadable(base, blobsOnlyIn(old, current)),
    findUnreadable(head, blobsOnlyIn(current, old)),
  ]);
  const without = (tree: Tree, blobs: Blob[]) =>
    repository.edit(tree.id, Object.fromEntries(blobs.map(({ path }) => [path, null])));
  const sides = await Promise.all([without(base, removed), without(head, added)]);
  const text = await repository.git([...DIFF, ...sides]);
  return [text, ...describeUnreadable(removed, added)].filter(Boolean).join("\n");
}

/** Finds the files that are binary or too large. Git shows a link or a submodule as a line of text. */
async function findUnreadable(tree: Tree, blobs: Blob[]): Promise<Blob[]> {
  const files = blobs.filter(({ mode }) => mode.startsWith("100"));
  const texts = await tree.readAll(files.map(({ path }) => path));
  return files.filter((_, index) => texts[index] === null);
}

function describeUnreadable(removed: Blob[], added: Blob[]): string[] {
  const byPath = (blobs: Blob[]) => new Map(blobs.map((blob) => [blob.path, blob]));
  const [before, after] = [byPath(removed), byPath(added)];
  const paths = [...new Set([...before.keys(), ...after.keys()])].sort();
  return paths.map((path) => formatBinaryPatch(path, before.get(path), after.get(path)));
}

/** Writes what git writes for a binary file. */
function formatBinaryPatch(path: string, before?: Blob, after?: Blob): string {
  const [a, b] = [quotePath(`a/${path}`), quotePath(`b/${path}`)];
  const lines = [`diff --git ${a} ${b}`];
  if (!before) lines.push(`new file mode ${after?.mode}`);
  else if (!after) lines.push(`deleted file mode ${before.mode}`);
  else if (before.mode !== after.mode) lines.push(`old mode ${before.mode}`, `new mode ${after.mode}`);
  if (before?.id !== after?.id)
    lines.push(`Binary files ${before ? a : "/dev/null"} and ${after ? b : "/dev/null"} differ`);
  return lines.join("\n");
}

/** Quotes a path that needs escapes, so that a line feed in it can't start a line of the diff. */
function quotePath(path: string): string {
  const quoted = JSON.stringify(path);
  return quoted === `"${path}"` ? path : quoted;
}
