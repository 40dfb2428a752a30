import type { Command, Ran, RunOptions } from "./run.js";

/** What one command may touch. All paths are absolute; some may not exist. */
export interface Sandbox {
  /** The worktree, the command's temp folder and build caches. */
  writable: string[];
  /** What must be readable wherever it lies: the repository's objects, the checkout, installed dependencies. */
  readable: string[];
  /** Never readable, even under `readable`. The isolation adds the user's credentials to these. */
  hidden: string[];
  network: boolean;
}

/** A plugin offers one as the service `isolation.NAME`. Its factory throws a `UsageError` where it can't work. */
export interface Isolation {
  name: string;
  /** Behaves as `runProcess` does, inside the sandbox. */
  run(command: Command, options: RunOptions, sandbox: Sandbox): Promise<Ran>;
}
