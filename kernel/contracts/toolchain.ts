import type { Change } from "../git/change.js";
import type { Edits } from "../git/repository.js";
import type { Tree } from "../git/tree.js";
import type { Cache } from "../journal/cache.js";
import type { Pool } from "../pool/pool.js";
import type { Command, Environment, ProcessResult } from "../process/run.js";
import type { Commands } from "../schema/receipt.js";
import type { PackageSettings, SettingsSources } from "./package-settings.js";
import type { RecipeRules } from "./recipe.js";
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

/** A tree to test: the head, with the files in `restore` as the base has them (or gone), and then `edits`. */
export interface Overlay {
  restore?: string[];
  edits?: Edits;
  /** Absent: the whole suite. */
  only?: Selection;
}

/** A test that passed on the head. A `costly` one is slow: copy it only for a form of assertion that no other has. */
export type Candidate = TestResult & { costly?: boolean };

/** A tree with copies of tests that must fail. If one passes, the runner is rigged. */
export interface Tripwire extends Overlay {
  /** Each is a copy of a real test with one expected value made wrong. Its id holds `marker`. */
  wires: { marker: string; file: string; line?: number; evidence: string }[];
}

/** Offsets into a file's text. */
export interface TestSpan {
  file: string;
  start: number;
  end: number;
}

/** A tree with one deliberate fault in the changed code. */
export interface Mutant extends Overlay {
  file: string;
  line: number;
  description: string;
}

/** In marked code, it stands for the folder in which each marker creates a file. Use it between double quotes. */
export const MARKS_FOLDER = "@FORGE_MARKS@";

/** Why no test has to run a piece of new code. */
export type Exemption = "entry point" | "platform code" | "moved code" | "placeholder";

/** A function that holds changed code. */
export interface ChangedFunction {
  name: string;
  line: number;
  /** Its file didn't have it at the base. */
  isNew: boolean;
  exemption?: Exemption;
  /** In `stubs`, it returns a default value at once. */
  isStubbed: boolean;
  /** A changed line of a test has its name. */
  isNamedByTests: boolean;
  /** It only fetches a value for other product code, as a wrapper of the clock does, so a test may replace it. */
  isSeam: boolean;
}

/** A statement that is added to changed code. When it runs, it creates a file named `id` in `MARKS_FOLDER`. */
export interface Marker {
  id: string;
  file: string;
  /** The changed lines that run if it does. */
  lines: number[];
  /** The function whose first statement it is. */
  starts?: ChangedFunction;
  /** The id of the marker that starts the function around it. */
  within?: string;
  exemption?: Exemption;
}

/** A change's code, rewritten to record what runs. */
export interface MarkedChange {
  /** The files that the toolchain could read, whether or not they needed a marker. */
  files: string[];
  markers: Marker[];
  /** The files with their markers. */
  edits: Edits;
  /** The same, but the new functions return right after their first marker. */
  stubs: Edits;
}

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
  /** Loads the rules by which its commands are recognised in CI workflows and task files. Default: no recipes. */
  recipes?(): Promise<RecipeRules>;
  /** The commands that a worker is told to type. `tests` are the test files, best example first. Default: `commands`. */
  shellCommands?(project: ProjectFiles, tests: string[]): Promise<ShellCommands>;
  /**
   * The version of each tool. A cached baseline is used only with the same versions. Called before `setup`. Under the
   * key `needs`, it may say which version the project asks for in vain.
   */
  tools?(workspace: Workspace): Promise<Record<string, string>>;
  /** Installs dependencies, and returns the environment variables that later commands need. */
  setup?(workspace: Workspace): Promise<Environment | undefined>;
  /** Builds the project. Called after `setup` and before `test`. */
  build?(workspace: Workspace): Promise<void>;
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
  /** Checks the lint, types and format of at least `paths`. Called after `setup`, with no `build`. */
  inspect?(workspace: Workspace, paths: string[]): Promise<Inspection[]>;

  // The members below read source code. `sourceSteps` and `reachBy` in forge-agent/kit can make them all.

  /** Of the tests that are gone, those that only moved or were renamed: old id to new id. Default: none. */
  successors?(
    change: Change,
    gone: TestResult[],
    added: TestResult[],
    reading: Reading,
  ): Promise<Record<string, string>>;
  /** The source of each test that lies in a changed file, by id. It helps to tell whether a task required an edit. */
  locateTests?(
    change: Change,
    side: "base" | "head",
    tests: TestResult[],
    reading: Reading,
  ): Promise<Record<string, TestSpan>>;
  /** The new code with the base's tests. Files for which `keeps` is true stay. Default: restore every test and runner file. */
  originalTests?(change: Change, keeps: (path: string) => boolean, reading: Reading): Promise<Overlay | undefined>;
  /** The base's code with the head's tests. Default: restore all but test, runner and lock files. */
  testsOnBase?(change: Change, reading: Reading): Promise<Overlay | undefined>;
  /** Copies some of `candidates`, which come best first, each with one expected value made wrong. */
  tripwire?(change: Change, candidates: Candidate[], reading: Reading): Promise<Tripwire | undefined>;
  /** Versions of the change with one changed line broken, for mutation testing. */
  mutants?(change: Change, reading: Reading): Promise<Mutant[]>;
  /** Adds markers to the changed lines of `paths`, to learn which of them the tests run. */
  markers?(change: Change, paths: string[], reading: Reading): Promise<MarkedChange | undefined>;
  /** The test files that can reach any of `paths`. Undefined, the default, means that any test may. */
  reach?(tree: Tree, paths: string[], reading: Reading): Promise<string[] | undefined>;
}
