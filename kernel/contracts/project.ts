import type { Commands } from "../schema/receipt.js";
import type { Memo } from "./proof.js";
import type { Run } from "./results.js";
import type { Inspection, ProjectFiles, Toolchain, Workspace } from "./toolchain.js";

/** One project in the repository. */
export interface Project {
  path: string;
  toolchain: Toolchain;
  commands: Commands;
  overridden: Commands;
  /** Where `overridden` comes from, if that is a recipe and not the config. */
  recipe?: string;
}

/** Commands that Forge runs in place of those it detected. They act as `project.commands` would. */
export interface Recipe {
  /** Where they come from, such as "tox.ini". */
  source: string;
  commands: Commands;
}

/** One project of a tree, as a plugin gets it. */
export interface ProjectHandle extends ProjectFiles {
  toolchain: Toolchain;
  /** Where `overridden` comes from, if that is a recipe and not the config. */
  recipe?: string;
  /** In a site that is `ready`, a shell gets this project's variables by sourcing this file. */
  envFile: string;
  /** What the proof's lint, type and format steps find in these files. */
  inspect(paths: string[]): Promise<Inspection[]>;
  /** Calls `work` with a scratch checkout that is set up, and a warning for each linter that can't be installed. */
  withLinters<T>(work: (workspace: Workspace, warnings: string[]) => Promise<T>): Promise<T>;
  /** The same with no linters, and with these commands in place of the project's. */
  withSetUp<T>(commands: Commands, work: (workspace: Workspace) => Promise<T>): Promise<T>;
  /** The versions of its tools. */
  tools(): Promise<Record<string, string>>;
  /** The whole run of its tests, with any `commands` in place of the project's. A complete run is stored and reused. */
  baseline(commands?: Commands, seconds?: number): Promise<Run>;
}

export interface ProjectsRequest {
  commit: string;
  /** The tree to read, if it isn't the commit's. */
  tree?: string;
  signal: AbortSignal;
  memo?: Memo;
  /**
   * `choose` tries the projects' recipes on this commit, which must be one that the user trusts. `none` leaves them
   * out. By default, each project has the recipe that was chosen last.
   */
  recipes?: "choose" | "none";
}
