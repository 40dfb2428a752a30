// The members of a toolchain that set up a project, its sandbox and its linters.

import type { Environment, ProcessResult, ProjectFiles, Workspace } from "forge-agent";
import type { PackageSettings, SettingsSources } from "./package-settings.js";
import type { RecipeRules } from "./recipe.js";

/** For a worker's shell, in the project's folder, after `setup`. */
export interface ShellCommands {
  build?: string;
  test?: string;
  /** An example that runs one test file, or as little as the runner can pick out. */
  someTests?: string;
}

/** A tool that checks or formats a project's code. */
export interface Linter {
  name: string;
  /** Installs the version that the project pins. It runs as `setup` does, and after it. A failure is only a warning. */
  install?(workspace: Workspace): Promise<Environment | undefined>;
  /** Whether `inspect` may start it for this file. If not for any, it isn't installed. Default: true. */
  reads?(path: string): boolean;
}

/** A linter that can also rewrite files. */
export interface Formatter extends Linter {
  /** Those of `paths` that it formats. Never a file that holds its own settings. */
  select(paths: readonly string[]): string[];
  /** Rewrites these files. The workspace is a scratch copy, so it may rewrite others too. */
  format(workspace: Workspace, paths: readonly string[]): Promise<ProcessResult>;
  /** The project may not use it. It runs only on the kinds of file that it leaves unchanged at the base. */
  unconfirmed?: boolean;
  /** An exit code other than 0 may only mean that a file was not formatted. */
  failsOnChange?: boolean;
}

declare module "forge-agent" {
  interface Toolchain {
    /** Loads the rules by which its commands are recognised in CI workflows and task files. Default: no recipes. */
    recipes?(): Promise<RecipeRules>;
    /** The commands that a worker is told to type. `tests` are the test files, best example first. Default: `commands`. */
    shellCommands?(project: ProjectFiles, tests: string[]): Promise<ShellCommands>;
    /** Installs dependencies, and returns the environment variables that later commands need. */
    setup?(workspace: Workspace): Promise<Environment | undefined>;
    /** Patterns of ignored folders that stay in a worktree from one tree to the next. `setup` must keep them up to date. */
    keep?: readonly string[];

    /** The environment variables that its tools need. A trailing `*` matches any ending. */
    variables?: readonly string[];
    /** The download and build caches of its tools. A sandbox gets Forge's own instead, kept from run to run. */
    caches?(env: Environment): string[];
    /** Reads the user's package manager settings, so that a sandbox can work without seeing the credentials. */
    packageSettings?(sources: SettingsSources): Promise<PackageSettings>;
    /** The names of files that show its package managers to be in use, even if `detect` finds nothing to test. */
    manifests?: readonly string[];
    /** The names of other toolchains whose package managers it calls. */
    uses?: readonly string[];

    /** The linters and formatters that the project uses. Formatters run in this order. */
    linters?(project: ProjectFiles): Promise<(Linter | Formatter)[]>;
  }
}
