import { isUtf8 } from "node:buffer";
import { LRUCache } from "lru-cache";
import { splitNul } from "./git.js";
import type { GitReader } from "./reader.js";

/** Larger files are not read as text. */
export const MAX_TEXT_BYTES = 2_000_000;

/** The files of one git tree, or of one folder in it. Paths are relative to that folder. */
export interface Tree {
  readonly id: string;
  readonly paths: readonly string[];
  has(path: string): boolean;
  /** The file's blob id: a key for whatever is derived from its content. */
  blobId(path: string): string | undefined;
  size(path: string): number | undefined;
  /** Null for a file that is absent, binary, a symbolic link or too large. */
  read(path: string): Promise<string | null>;
  readAll(paths: readonly string[]): Promise<(string | null)[]>;
  within(folder: string): Tree;
}

/** The part of a repository that reading a tree takes. */
export interface TreeSource {
  read: GitReader;
  git(args: readonly string[]): Promise<string>;
}

type Entry = { mode: string; id: string; size: number };
export type Blob = Entry & { path: string };
export type Entries = ReadonlyMap<string, Entry>;

/** Returns `path` relative to `folder`, or undefined if it lies outside. The top folder is ".". */
export function relativeTo(folder: string, path: string): string | undefined {
  if (folder === ".") return path;
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}

/** Null for a binary file. Git calls a file binary for one NUL byte, which would hide a script from every check. */
export function decodeText(blob: Buffer): string | null {
  const start = blob.subarray(0, 8000);
  if (!start.includes(0)) return blob.toString();
  const controlBytes = start.filter((byte) => byte < 0x09 || (byte > 0x0d && byte < 0x20)).length;
  return controlBytes <= start.length / 20 && isUtf8(blob) ? blob.toString() : null;
}

/** The number of tree listings to cache. A proof reads the same few trees many times. */
const KEPT_LISTINGS = 4;
const listings = new LRUCache<string, Promise<Entries>>({ max: KEPT_LISTINGS });

/** Returns the files of a commit or a tree. */
export async function readTree(repository: TreeSource, treeish: string): Promise<Tree> {
  const id = await repository.read.resolveTree(treeish);
  return createTree(repository, id, await readEntries(repository, id));
}

export function readEntries(repository: TreeSource, id: string): Promise<Entries> {
  const listing = listings.get(id) ?? list(repository, id);
  listing.catch(() => listings.delete(id));
  listings.set(id, listing);
  return listing;
}

/** Lists the entries that `others` lacks, or holds with another content or mode. */
export function blobsOnlyIn(entries: Entries, others: Entries): Blob[] {
  const blobs: Blob[] = [];
  for (const [path, { id, size, mode }] of entries) {
    const other = others.get(path);
    if (other?.id !== id || other.mode !== mode) blobs.push({ path, id, size, mode });
  }
  return blobs;
}

async function list(repository: TreeSource, id: string): Promise<Entries> {
  const entries = new Map<string, Entry>();
  for (const line of splitNul(await repository.git(["ls-tree", "-rlz", id]))) {
    const tab = line.indexOf("\t");
    const [mode = "", , blob = "", size] = line.slice(0, tab).split(/ +/);
    entries.set(line.slice(tab + 1), { mode, id: blob, size: Number(size) || 0 });
  }
  return entries;
}

function createTree(repository: TreeSource, id: string, entries: Entries): Tree {
  const readAll = async (paths: readonly string[]) => {
    const wanted = paths.map((path) => entries.get(path));
    const ids = wanted.flatMap((entry) =>
      entry?.mode.startsWith("100") && entry.size <= MAX_TEXT_BYTES ? entry.id : [],
    );
    const texts = new Map((await repository.read.blobs(ids)).map((blob, index) => [ids[index], decodeText(blob)]));
    return wanted.map((entry) => texts.get(entry?.id) ?? null);
  };
  const tree: Tree = {
    id,
    paths: [...entries.keys()],
    has: (path) => entries.has(path),
    blobId: (path) => entries.get(path)?.id,
    size: (path) => entries.get(path)?.size,
    read: async (path) => (await readAll([path]))[0] ?? null,
    readAll,
    within(folder) {
      if (folder === ".") return tree;
      const held = [...entries].flatMap(([path, entry]): [string, Entry][] => {
        const relative = relativeTo(folder, path);
        return relative ? [[relative, entry]] : [];
      });
      return createTree(repository, id, new Map(held));
    },
  };
  return tree;
}
