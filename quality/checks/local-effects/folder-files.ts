import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { dependencyFolders } from "#syntax";

/** A file or a symbolic link as it was at one moment. */
export interface SavedFile {
  /** For a link, the path that it leads to. */
  bytes: Buffer;
  mode: number;
  isLink: boolean;
}

export interface Listing {
  /** Everything but folders, links included. */
  files: string[];
  links: string[];
}

/** Lists what lies below `root`, less installed packages and what `isSkipped` names. It follows no link. */
export function listFiles(root: string, isSkipped: (path: string) => boolean): Listing {
  const listing: Listing = { files: [], links: [] };
  const visit = (folder: string) => {
    for (const entry of readFolder(folder)) {
      const path = join(folder, entry.name);
      if (isSkipped(path)) continue;
      if (entry.isSymbolicLink()) listing.links.push(path);
      if (!entry.isDirectory()) listing.files.push(path);
      else if (!dependencyFolders().includes(entry.name)) visit(path);
    }
  };
  visit(root);
  return listing;
}

export function readFolder(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Nothing for a folder, a pipe, or a path where nothing can be read. */
export function saveFile(path: string): SavedFile | undefined {
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return { bytes: readlinkSync(path, "buffer"), mode: stats.mode, isLink: true };
    return stats.isFile() ? { bytes: readFileSync(path), mode: stats.mode, isLink: false } : undefined;
  } catch {
    return undefined;
  }
}

export const isSame = (a?: SavedFile, b?: SavedFile): boolean =>
  a && b ? a.mode === b.mode && a.bytes.equals(b.bytes) : a === b;

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
