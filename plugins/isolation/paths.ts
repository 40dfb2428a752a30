import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { FORGE_FOLDER } from "#kit";

/** Readable in every sandbox, because test runners load Forge's reporters. */
export const FORGE_FILES = ["dist", "package.json"].map((name) => join(FORGE_FOLDER, name));

/** Also true if the two are the same. Both must be absolute and normalised. */
export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);

/** Undefined if the path doesn't exist or can't be reached. */
export function tryRealPath(path: string): string | undefined {
  try {
    // Most of the paths asked about don't exist, and an error is slow to make.
    return existsSync(path) ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Each symbolic link that is followed on the way to an existing path, by its real place. */
export function findLinksOnPath(path: string): string[] {
  if ((tryRealPath(path) ?? path) === path) return [];
  const location = join(tryRealPath(dirname(path)) ?? "/", basename(path));
  const own = lstatSync(location).isSymbolicLink()
    ? [location, ...findLinksOnPath(resolve(dirname(location), readlinkSync(location)))].filter(tryRealPath)
    : [];
  return [...findLinksOnPath(dirname(path)), ...own];
}

export const isFolder = (path: string): boolean => tryRealPath(path) !== undefined && statSync(path).isDirectory();

/** The paths in a folder. None where it can't be listed. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** Drops each path that is inside another. A command could replace such a path with a link to anywhere. */
export const outermost = (paths: readonly string[]): string[] =>
  [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));

/** The real paths of those that exist. */
export const existingRealPaths = (paths: readonly string[]): string[] =>
  paths.flatMap((path) => tryRealPath(path) ?? []);
