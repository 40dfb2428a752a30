import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { z } from "zod";
import type { Config, TimeoutName } from "../config/schema.js";
import type { Permission, Setting } from "../config/settings.js";
import type { Repository } from "../git/repository.js";
import type { Cache } from "../journal/cache.js";
import type { Journal, View, ViewDefinition } from "../journal/journal.js";
import type { Pool } from "../pool/pool.js";
import type { Environment } from "../process/run.js";
import type { Attempt, AttemptResult } from "../schema/attempt.js";
import type { JournalEvent, PluginEvent, Request } from "../schema/events.js";
import type { Receipt } from "../schema/receipt.js";
import type { Check } from "./check.js";
import type { Document } from "./document.js";
import type { Hooks, Prompt } from "./hooks.js";
import type { ProjectHandle, ProjectsRequest } from "./project.js";
import type { ProofRequest } from "./proof.js";
import type { Run } from "./results.js";
import type { AttemptContext, Services } from "./services.js";
import type { Site, SiteRequest } from "./site.js";
import type { Role, Selection, Toolchain } from "./toolchain.js";

/** The value of a plugin's `apiVersion`. */
export const API_VERSION = 1;

/** A plugin: the default export of its module. */
export interface Plugin<Options = unknown> {
  name: string;
  apiVersion: typeof API_VERSION;
  description?: string;
  /** Checks the `options` of its entry in `plugins`. */
  options?: StandardSchemaV1<unknown, Options>;
  /** The config keys that it adds. */
  settings?: readonly Setting[];
  /** What a config asks for outside the sandbox, where no single setting's `outsideSandbox` can say it. */
  permissions?(context: { config: Config; home: string }): Permission[];
  /** The variables that it reads. A cloned repository's tracked `.env` needs consent to set one. */
  readsVariables?: RegExp;
  /** Services without which it can't work. */
  needs?: readonly string[];
  /** Set if Forge can't work without it. Listing it under `disable` is an error. */
  required?: boolean;
  /**
   * Returns defaults for the keys that the user didn't set, such as a profile's. `given` is the user's config, not yet
   * validated.
   */
  presets?(context: {
    given: Record<string, unknown>;
    home: string;
    repository?: Repository;
  }): Promise<Document | undefined>;
  apply(forge: Forge, options: Options): void | Promise<void>;
}

/** The arguments and options that a plugin's command is called with, and its way to print. */
export interface CommandCall {
  args: (string | undefined)[];
  /** Flags by their camel-case names. Every command has `json`. */
  options: Record<string, string | string[] | boolean | undefined>;
  signal: AbortSignal;
  /** Prints `data` under `--json`, and `text` otherwise. */
  print(data: unknown, text: string): void;
  /** Prints text as it comes, with no newline added. Under `--json` it prints nothing. */
  write(text: string): void;
  /** The folder that the command was called in, or the one named by `-C`. */
  cwd: string;
}

/** A subcommand of `forge`, as `forge.addCommand` takes it. */
export interface PluginCommand {
  /** One word, or a group and a word: "backlog add". */
  name: string;
  description: string;
  /** As in the help: "<epic>" or "[path]". */
  arguments?: readonly string[];
  options?: readonly { flags: string; description: string; repeatable?: boolean }[];
  /** Resolves to the exit code, where it isn't 0. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a command may have no return statement
  run(call: CommandCall): Promise<number | void>;
}

/** The API that every plugin gets, built-in or not. */
export interface Forge {
  readonly hooks: Hooks;
  readonly config: Config;
  /** The folder of the project's config and `studio/`. */
  readonly home: string;
  /** `.forge/`, at the top of the repository. */
  readonly stateFolder: string;
  /** The process's variables, and `.env`. */
  readonly env: Environment;
  /** Throws a `UsageError` outside a repository. */
  readonly repository: Repository;
  readonly journal: Pick<Journal, "events" | "lastSeq" | "blobs">;
  readonly cache: Cache;
  readonly pool: Pool;
  readonly toolchains: readonly Toolchain[];
  /** All that the config does outside the sandbox. */
  readonly permissions: readonly Permission[];
  /** The names given to `addSecret`. */
  readonly secrets: ReadonlySet<string>;
  setting<Value>(setting: Setting<Value>): Value;
  secondsFor(what: TimeoutName): number;
  /** Returns a file's role, according to the toolchain that recognizes it. */
  roleOf(path: string): Role;
  /** A lock file, or one that `project.generated` names. */
  isGenerated(path: string): boolean;

  /** Offers a service, which is made when first used. A later plugin's replaces an earlier one's, unless it is sealed. */
  provide<Name extends keyof Services>(name: Name, factory: () => Services[Name] | Promise<Services[Name]>): void;
  use<Name extends keyof Services>(name: Name): Promise<Services[Name]>;
  has(name: keyof Services): boolean;

  addCheck(check: Check): void;
  addToolchain(toolchain: Toolchain): void;
  addCommand(command: PluginCommand): void;
  /** Declares an event's fields. Its description goes into the manual. */
  addEvent(type: string, schema: z.ZodObject): void;
  /** Names a variable that no worker, test or copied file may hold. */
  addSecret(name: string): void;
  /** Redacts a secret that no variable holds, such as a token from a login file. */
  addSecretValue(name: string, value: string): void;
  /**
   * Returns a copy of a text or plain data with the known secrets redacted. Events, logs, prompts and receipts are
   * redacted already.
   */
  redact<Data>(data: Data): Data;
  view<Row>(definition: ViewDefinition<Row>): View<Row>;

  /** Journals an event of the plugin's own. The kernel's events are refused. */
  emit(event: PluginEvent): void;
  /**
   * Journals a request for the engine, such as `epic_answered`, `epic_told` or `epic_cancelled`, with this plugin as its
   * source. An approval or a revert is refused.
   */
  request(request: Request): void;
  onEvent(listener: (event: JournalEvent) => unknown): void;
  /**
   * Called once an engine has the lease, before any epic. A `UsageError` stops the start. In a `dryRun`, check and
   * change nothing. With `only`, the run is for those epics alone.
   */
  onStart(
    listener: (run: { target: string; only?: readonly string[]; signal: AbortSignal; dryRun?: boolean }) => unknown,
  ): void;
  onClose(listener: () => unknown): void;

  /** Renders a role's prompt from the given sections and those that the `prompt` hook adds. */
  prompt(prompt: Omit<Prompt, "sections"> & Partial<Prompt>, signal: AbortSignal): Promise<string>;
  prove(request: ProofRequest): Promise<Receipt>;
  /** Runs the tests of each project in a tree. It judges nothing. */
  runTests(request: { commit: string; tree?: string; only?: Selection; signal: AbortSignal }): Promise<Run[]>;
  /** The projects of a commit, or of `tree`. */
  listProjects(request: ProjectsRequest): Promise<ProjectHandle[]>;
  /** Each project of a commit, with the versions of its tools. A tool that is missing throws `Unavailable`. */
  toolsOf(request: {
    commit: string;
    isolation?: string;
    signal: AbortSignal;
  }): Promise<{ path: string; language: string; tools: Record<string, string> }[]>;
  /** Calls `work` with an isolated worktree, or with the folder that `root` names. */
  withSite<T>(request: SiteRequest, work: (site: Site) => Promise<T>): Promise<T>;
  removeIdleWorktrees(): Promise<{ removed: number; busy: number }>;
  /** Builds and proves one attempt here. For executors. */
  runAttempt(attempt: Attempt, context: AttemptContext): Promise<AttemptResult>;
}
