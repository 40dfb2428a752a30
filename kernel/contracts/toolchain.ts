import type { Change } from "../git/change.js";
import type { Edits } from "../git/repository.js";
import type { Tree } from "../git/tree.js";
import type { Cache } from "../journal/cache.js";
import type { Pool } from "../pool/pool.js";
import type { Command, Environment, ProcessResult } from "../process/run.js";
import type { Commands } from "../schema/receipt.js";
import type { SiteRunOptions } from "./site.js";

/**
 * `test`: tests, their helpers, data and snapshots. `runner`: what selects, wraps or configures tests, such as
 * manifests and build files. `code`: the product's source. `lock`: lock files. `other`: not this toolchain's.
 */
export type Role = "test" | "runner" | "code" | "lock" | "other";

/** The result of one test. */
export interface TestResult {
  /** The same for the same test in any checkout: no absolute path, line number or duration. */
  id: string;
  /** `skipped` also covers a test that is expected to fail. */
  status: "passed" | "failed" | "skipped";
  file?: string;
  line?: number;
  message?: string;
  /** How long it took. The proof keeps slow tests out of its lesser runs. */
  seconds?: number;
  /** `missing_name`: it failed only for a name that doesn't exist. `load`: it stands for a file or package that didn't load. */
  cause?: "missing_name" | "load";
  /** The folder whose product code didn't build, if the result stands for that. No change in it can be proven. */
  unbuilt?: string;
}

/** The result of one run of a project's tests. */
export interface TestReport {
  tests: TestResult[];
  /** The runner reached its end and reported. A runner that found no test is complete, with exit code 0. */
  complete: boolean;
  exitCode: number | null;
  /** Some other step of the test command failed, whatever the tests did. For a toolchain that can tell. */
  failedBesides?: boolean;
  timedOut?: boolean;
  output: string;
}

/** The least that a run must take: every test in `files`, and each of `tests`. A toolchain may run more. */
export interface Selection {
  files?: string[];
  tests?: TestResult[];
  /** The files of `tests` are slow, so it pays to pick them out by name. */
  byName?: boolean;
}

/** One project in one tree. */
export interface ProjectFiles {
  /** Its folder in the repository; "." for the top. */
  path: string;
  tree: Tree;
  /** The whole repository's files, for settings that lie above the project. */
  top: Tree;
  /** The base's own commands, under the config's. */
  commands: Commands;
  /** Those that the config or a recipe set. */
  overridden: Commands;
}

/** One project in one worktree. All that `run` starts is isolated. */
export interface Workspace extends ProjectFiles {
  /** In `test`: the code holds the proof's markers or stubs, so a check of its style would only be in the way. */
  isMarked?: boolean;
  /** The worktree, and the project's folder in it. */
  root: string;
  dir: string;
  /** The project's folder in the user's checkout. Read only. */
  checkout: string;
  /** Kept with this worktree from one tree to the next: the place for incremental builds. */
  cache: string;
  /** Shared by the repository's worktrees, and written only through `once`: the place for dependencies. */
  shared: string;
  temp: string;
  /** Empty when `test` starts. Commands know it as FORGE_REPORT_DIR. */
  reports: string;
  /** The variables that `run` passes, those from `setup` included. */
  env: Environment;
  /** Runs in `dir`, under `timeouts.test`. */
  run(command: Command, options?: SiteRunOptions): Promise<ProcessResult>;
  /** Fills a folder under `shared` once for each key, whatever the number of worktrees and processes, and names it. The commands of `fill` can write only that folder. */
  once(key: unknown, fill: (folder: string) => Promise<void>): Promise<string>;
}

/** One complaint of a linter, a type checker or a formatter. */
export interface Diagnostic {
  file?: string;
  line?: number;
  /** Compared between base and head, so it holds no line number. */
  message: string;
}

/** The result of running one linter, type checker or formatter. */
export interface Inspection {
  step: "lint" | "types" | "format";
  tool: string;
  /** The project chose this tool, so what is new fails the change. */
  configured: boolean;
  diagnostics: Diagnostic[];
  /** Why the tool didn't run. */
  skipped?: string;
}

/** A tree to test: the head, with the files in `restore` as the base has them (or gone), and then `edits`. */
export interface Overlay {
  restore?: string[];
  edits?: Edits;
  /** Absent: the whole suite. */
  only?: Selection;
}

/** In marked code, it stands for the folder in which each marker creates a file. Use it between double quotes. */
export const MARKS_FOLDER = "@FORGE_MARKS@";

/** What a toolchain may use to read source. */
export interface Reading {
  pool: Pool;
  cache?: Cache;
  signal: AbortSignal;
}

/**
 * How Forge tests the projects of one language or test runner. Only `name`, `detect`, `roleOf` and `test` are required.
 * Paths are relative to the project's folder. Throw `Unavailable` if the machine lacks something, and `StepFailed` if
 * the code is at fault. A proof step whose member is left out is listed in the receipt as not checked.
 *
 * These are the members that the kernel calls. The built-in plugins add those that they call.
 */
export interface Toolchain {
  /** What `project.language` and receipts call it. */
  name: string;
  /** The folders that hold a project to be tested on its own; "." for the top. */
  detect(tree: Tree): Promise<string[]>;
  /** What a file is, by its path. The proof restores `test` and `runner` files to run the original tests. */
  roleOf(path: string): Role;
  /** Runs the tests, or at least those in `only`, and reports each result. */
  test(workspace: Workspace, only?: Selection): Promise<TestReport>;

  /** Other names that `project.language` may use. */
  aliases?: readonly string[];
  /** Use it if the config gives a test command and no other toolchain detects the project. */
  fallback?: boolean;
  /** The project's own commands. If `test` differs between base and head, both are run. Default: none. */
  commands?(tree: Tree): Promise<Commands>;
  /**
   * The version of each tool. A cached baseline is used only with the same versions. Called before `setup`. Under the
   * key `needs`, it may say which version the project asks for in vain.
   */
  tools?(workspace: Workspace): Promise<Record<string, string>>;
  /** Builds the project. Called after `setup` and before `test`. */
  build?(workspace: Workspace): Promise<void>;
  /** Checks the lint, types and format of at least `paths`. Called after `setup`, with no `build`. */
  inspect?(workspace: Workspace, paths: string[]): Promise<Inspection[]>;

  /** Of the tests that are gone, those that only moved or were renamed: old id to new id. Default: none. */
  successors?(
    change: Change,
    gone: TestResult[],
    added: TestResult[],
    reading: Reading,
  ): Promise<Record<string, string>>;
  /** The test files that can reach any of `paths`. Undefined, the default, means that any test may. */
  reach?(tree: Tree, paths: string[], reading: Reading): Promise<string[] | undefined>;
}
