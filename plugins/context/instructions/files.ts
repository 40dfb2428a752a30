import { readdir, readFile, stat } from "node:fs/promises";
import { join, posix, relative } from "node:path";
import type { Repository, Tree } from "forge-agent";
import { MAX_TEXT_BYTES } from "#kernel";

/** Where instructions are read from: a commit, or a folder. Paths are relative to its top. */
export interface InstructionSource {
  /** Follows every link in a path. Undefined if nothing is there, or if the result is outside the top folder. */
  resolve(path: string): Promise<string | undefined>;
  /** Takes a resolved path. Undefined for a folder, and null for a file that is binary or too large. */
  read(path: string): Promise<string | null | undefined>;
  /** The names in a resolved folder. */
  list(folder: string): Promise<string[]>;
}

const MAX_LINKS = 40;
const MAX_LINK_LENGTH = 4096;

export const isOutsideRoot = (path: string): boolean => path === ".." || path.startsWith("../") || path.startsWith("/");

export function filesInTree(repository: Repository, tree: Tree): InstructionSource {
  const folders = new Map<string, Set<string>>([[".", new Set()]]);
  for (const file of tree.paths)
    for (let path = file, isKnown = false; !isKnown; path = posix.dirname(path)) {
      const folder = posix.dirname(path);
      isKnown = folders.has(folder);
      folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(posix.basename(path)));
    }

  // A conversation asks for the same files after each tool call.
  const texts = new Map<string, Promise<string | null>>();
  const read = (path: string) => {
    const text = texts.get(path) ?? tree.read(path);
    texts.set(path, text);
    return text;
  };
  /** A tree returns no text for a link or a binary file. Only the binary file contains a NUL. */
  const readLinkTarget = async (path: string): Promise<string | undefined> => {
    const id = tree.blobId(path);
    const size = tree.size(path);
    if (!id || !size || size > MAX_LINK_LENGTH || (await read(path)) !== null) return undefined;
    const [blob] = await repository.read.blobs([id]);
    return blob?.includes(0) ? undefined : blob?.toString();
  };

  return {
    async resolve(path) {
      const segments = path.split("/");
      let reached = ".";
      let links = 0;
      while (segments.length > 0) {
        const next = posix.join(reached, segments.shift() ?? "");
        if (!tree.has(next) && !folders.has(next)) return undefined;
        const target = await readLinkTarget(next);
        if (target === undefined) reached = next;
        else if (target.startsWith("/") || ++links > MAX_LINKS) return undefined;
        else segments.unshift(...target.split("/"));
      }
      return reached;
    },
    read: async (path) => (tree.has(path) ? read(path) : undefined),
    list: async (folder) => [...(folders.get(folder) ?? [])].sort(),
  };
}

/** `top` is a real path. `confine` returns a file's real path, or throws if it may not be read. */
export function filesOnDisk(top: string, confine: (top: string, path: string) => string): InstructionSource {
  return {
    async resolve(path) {
      try {
        const real = confine(top, path);
        await stat(real);
        return relative(top, real) || ".";
      } catch {
        return undefined;
      }
    },
    async read(path) {
      const stats = await stat(join(top, path));
      if (!stats.isFile()) return undefined;
      const text = stats.size > MAX_TEXT_BYTES ? null : await readFile(join(top, path), "utf8").catch(() => null);
      return text?.includes("\0") ? null : text;
    },
    list: (folder) =>
      readdir(join(top, folder)).then(
        (names) => names.sort(),
        () => [],
      ),
  };
}
