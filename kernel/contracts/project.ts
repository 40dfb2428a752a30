import type { Commands } from "../schema/receipt.js";
import type { Memo } from "./proof.js";
import type { Inspection, ProjectFiles, Toolchain, Workspace } from "./toolchain.js";

/** One project in the repository. */
export interface Project {
  path: string;
  toolchain: Toolchain;
  commands: Commands;
  overridden: Commands;
}

/** One project of a tree, as a plugin gets it. */
export interface ProjectHandle extends ProjectFiles {
  toolchain: Toolchain;
  /** In a site that is `ready`, a shell gets this project's variables by sourcing this file. */
  envFile: string;
  /** What the proof's lint, type and format steps find in these files. */
  inspect(paths: string[]): Promise<Inspection[]>;
  /** Calls `work` with a scratch checkout that is set up, and a warning for each linter that can't be installed. */
  withLinters<T>(work: (workspace: Workspace, warnings: string[]) => Promise<T>): Promise<T>;
}

export interface ProjectsRequest {
  commit: string;
  /** The tree to read, if it isn't the commit's. */
  tree?: string;
  signal: AbortSignal;
  memo?: Memo;
}
