import { statfsSync } from "node:fs";
import { Unavailable } from "../errors.js";

const MIN_FREE_BYTES = 1_000_000;

/**
 * Throws `Unavailable` if a folder's disk is full. Such a failure must cost no attempt, nor be stored as a baseline.
 */
export function requireDiskSpace(...folders: string[]): void {
  for (const folder of folders) {
    const { blocks, bavail, bsize } = statfsSync(folder);
    // Some network and virtual file systems report no size at all.
    if (blocks > 0 && bavail * bsize < MIN_FREE_BYTES)
      throw new Unavailable(`The disk that holds ${folder} is full. Free some space, or run \`forge clean\`.`);
  }
}
