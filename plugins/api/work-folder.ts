import { lstatSync, mkdirSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { digest } from "#kernel";

/**
 * Returns the folder that holds a repository's worktrees. Much code refuses or skips a path with a dot folder in it, so
 * if the cache folder has one, as `~/.cache` does, the worktrees go under `shared` instead.
 */
export function resolveWorkFolder(cacheFolder: string, shared = "/var/tmp"): string {
  const isHidden = cacheFolder.split(sep).some((name) => name.startsWith("."));
  const own = isHidden ? claimPrivateFolder(shared) : undefined;
  return own ? join(own, digest(cacheFolder).slice(0, 12)) : cacheFolder;
}

/** Undefined if the folder can't be made, or if someone else could have prepared it. */
function claimPrivateFolder(shared: string): string | undefined {
  try {
    const user = process.getuid?.();
    const folder = join(realpathSync(shared), `forge-${user}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stats = lstatSync(folder);
    return stats.isDirectory() && stats.uid === user && (stats.mode & 0o077) === 0 ? folder : undefined;
  } catch {
    return undefined;
  }
}
