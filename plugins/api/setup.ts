import type { Commands, Recipe, Run } from "forge-agent";

/** The argument of the `setup` service. */
export interface SetupRequest {
  /** A commit that the user trusts. */
  commit: string;
  signal: AbortSignal;
  /** Try every recipe and ask the model again, whatever came of it last time. */
  afresh?: boolean;
  /** Called with a project's folder before a model is asked about it. */
  onAsk?(path: string): void;
}

/** The best way that was found to set up and test one project. */
export interface ProjectSetup {
  path: string;
  language: string;
  /** The commands that the config sets. */
  overridden: Commands;
  /** Absent where the detected commands are the best. */
  recipe?: Recipe;
  /** Its tests under those commands, in a fresh worktree. */
  run: Run;
  /** Why nothing better was found. */
  reason?: string;
}
