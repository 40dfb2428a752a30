import { chmodSync, cpSync, lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { SavedFile } from "./folder-files.js";

/**
 * Moves what is at `path` to the same place below `held`, and puts `original` back. Returns where it went, or nothing
 * if the file had been deleted.
 */
export function holdFile(root: string, path: string, held: string, original?: SavedFile): string | undefined {
  const moveAside = (from: string) => {
    const to = join(held, relative(root, from));
    const stats = lstatSync(from);
    mkdirSync(dirname(to), { recursive: true });
    if (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())
      cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    rmSync(from, { recursive: true });
    return to;
  };

  // The agent may have locked a folder on the way, or swapped it for a link that leads out of `root`.
  let folder = root;
  for (const name of relative(root, dirname(path)).split("/")) {
    folder = join(folder, name);
    const stats = lstatSync(folder, { throwIfNoEntry: false });
    if (stats?.isDirectory()) {
      if ((stats.mode & 0o700) !== 0o700) chmodSync(folder, stats.mode | 0o700);
      continue;
    }
    if (stats) moveAside(folder);
    mkdirSync(folder);
  }

  const moved = lstatSync(path, { throwIfNoEntry: false }) && moveAside(path);
  if (original?.isLink) symlinkSync(original.bytes, path);
  else if (original) {
    writeFileSync(path, original.bytes, { flag: "wx" });
    chmodSync(path, original.mode);
  }
  return moved;
}
