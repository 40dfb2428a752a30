import type { Change } from "../git/change.js";
import type { Tree } from "../git/tree.js";
import type { Attempt, AttemptResult, WorkerOutput } from "../schema/attempt.js";
import type { Epic, Intake, Size, SizeBudget, Subtask } from "../schema/epic.js";
import type { Outcome, PluginEvent } from "../schema/events.js";
import type { Finding, NotChecked } from "../schema/receipt.js";
import type { FindUndone } from "../state/history.js";
import type { Check } from "./check.js";
import type { Engine } from "./engine.js";
import type { AttemptRecord } from "./hooks.js";
import type { Project, ProjectHandle, Recipe } from "./project.js";
import type { Examination, Memo } from "./proof.js";
import type { PartialRuns } from "./results.js";
import type { Site, TrustedSiteRequest } from "./site.js";
import type { ProjectFiles, Workspace } from "./toolchain.js";

/** What an executor gets besides the attempt: a signal, and ways to report progress. */
export interface AttemptContext {
  signal: AbortSignal;
  /** Called when the worker has ended and its commit is in the repository, so that a restart doesn't run it again. */
  onBuilt(built: WorkerOutput): void | Promise<void>;
  /** Takes the worker's events. */
  emit(event: PluginEvent): void;
  memo?: Memo;
}

/** A plugin offers one as the service `isolation.NAME`. Its factory throws a `UsageError` where it can't work. */
export interface Isolation {
  name: string;
}

/** Services by name. A plugin declares its own by augmenting this interface. */
export interface Services {
  [isolation: `isolation.${string}`]: Isolation;
  /** Builds and proves attempts. Without one, they run in this process. */
  executor: { run(attempt: Attempt, context: AttemptContext): Promise<AttemptResult> };
  /** Runs only the tests that one subtask's change can affect. The tree that lands always gets the whole suite. */
  "affected-tests": (examination: Examination) => Promise<PartialRuns | undefined>;
  /** Finds commands that work better than the detected ones. Without one, only the config replaces those. */
  recipes: {
    /** Reads a project's recipes from the base, and tries them there. */
    choose(project: ProjectHandle, request: { signal: AbortSignal; isolation?: string }): Promise<Recipe | undefined>;
    /** The last choice for a project. */
    latest(project: Project, request: { isolation?: string }): Recipe | undefined;
    /** Adapts that choice to a tree that has moved a file which the recipe names. */
    follow(recipe: Recipe, head: Project & ProjectFiles, request: { isolation?: string }): Promise<Recipe>;
  };
  /** Writes the message of the commit that lands. Without one, the message is the epic's title. */
  "commit-message": (work: CommitRequest) => Promise<{ subject: string; body: string; trailers: string[] }>;
  /** Measures a change for the size limits. Without one, nothing is too large. */
  size: (change: Change) => Size | Promise<Size>;
  /** Resolves to the tree with the worker's files formatted. Without one, they are proven as they are. */
  formatter: (request: FormatRequest) => Promise<string>;
  /** Returns what the user can do next about an epic that isn't done. Called when the outcome has no advice of its own. */
  advice: (request: AdviceRequest) => string;
  /** Starts epics until the run is over, and waits for them. Resolves to the reason, if the run had to end early. */
  scheduler: (engine: Engine) => Promise<string | undefined>;
  /** Its answer can only take `done` away from an epic. */
  reverts: FindUndone;
  /** Runs checks on a change. One that fails or hangs gets a finding that makes the verdict `unknown`. */
  "proof-checks": (
    checks: readonly Check[],
    change: Change,
    signal: AbortSignal,
  ) => Promise<{ findings: Finding[]; notChecked: NotChecked[] }>;
  /** Sorts and shortens a proof's findings. `changed` are the changed paths. It can't alter the verdict. */
  "proof-summary": (findings: readonly Finding[], changed: readonly string[]) => Finding[];
  "retry-policy": RetryPolicy;
  workspace: WorkspaceService;
}

/** The input of the service that formats a worker's files. */
export interface FormatRequest extends Pick<AttemptContext, "signal" | "emit" | "memo"> {
  /** The commit whose settings hold, and the worker's files. */
  base: string;
  tree: string;
}

/** The input of the `commit-message` service. */
export interface CommitRequest {
  /** As the user wrote it. */
  epic: Epic;
  intake?: Intake;
  subtasks: Subtask[];
  /** The commit that it goes on top of. */
  base: string;
}

/** The services that control what runs, what it may cost, what is reported and what counts as undone. Their providers can't be replaced. */
export const SEALED_SERVICES: readonly string[] = [
  "scheduler",
  "retry-policy",
  "workspace",
  "reverts",
  "proof-checks",
  "proof-summary",
];

/** The input of the `advice` service, which tells the user what to do about an epic. */
export interface AdviceRequest extends Partial<Outcome> {
  /** The epic's id. */
  epic: string;
  /** The branch that it lands on. */
  target: string;
}

/** The service that decides which attempts are free, and how much smaller a new split must be. */
export interface RetryPolicy {
  /** Returns how many of a subtask's rounds don't count toward `quality_gates.max_attempts`. */
  countFreeAttempts(subtask: { tried: readonly AttemptRecord[]; conflicts: number }): number;
  /** Returns the size that planners aim for once a subtask has been split `splits` times. The limit itself stays. */
  tightenBudget(budget: SizeBudget, splits: number): SizeBudget;
}

/** Opens sites, and prepares them for a project's commands: dependencies, linters and services. */
export interface WorkspaceService {
  /** Calls `work` with a fresh, isolated checkout, or with the folder that `root` names. */
  withSite<T>(request: TrustedSiteRequest, work: (site: Site) => Promise<T>): Promise<T>;
  /** Saves the files of workers that were killed, and removes what they left. */
  cleanUp(options?: { removeWorktrees: boolean }): Promise<{ removed: number; busy: number }>;
  /** Returns one project's view of a site. `tree` holds the whole repository's files. */
  createWorkspace(site: Site, project: Project, tree: Tree, signal: AbortSignal): Workspace;
  /** Runs the toolchain's `setup`, and adds the variables that it returns to the workspace. */
  setUp(project: Project, workspace: Workspace): Promise<void>;
  /** Installs the project's linters after `setUp`: all, or those that `paths` need. Returns a warning for each that can't be installed. */
  installLinters(project: Project, workspace: Workspace, options?: { paths?: readonly string[] }): Promise<string[]>;
  /** Returns the file, as a shell in the site names it, that holds a project's variables once the site is ready. */
  envFile(project: Project): string;
  /** Runs `work` between `project.services.up` and `down`. Throws `Unavailable` if the services don't start. */
  withServices<T>(site: Site, signal: AbortSignal, work: () => Promise<T>): Promise<T>;
}
