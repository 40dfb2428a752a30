import type { Tree } from "forge-agent";

/** One kind of lock file, as the proof compares it with its manifests. */
export interface LockFormat {
  /** The lock file's name. */
  name: string;
  /** The names of the files, beside or below it, that it is made from. */
  manifests: string[];
  /** The command that brings it up to date, run in its folder. */
  command: string;
  /**
   * Lists the ways in which the lock doesn't match its manifests, each as a short sentence. `tree` is the lock's
   * folder, and `top` the repository. It returns undefined or throws if it can't tell.
   */
  mismatches(lock: string, tree: Tree, top: Tree): Promise<string[] | undefined>;
}
