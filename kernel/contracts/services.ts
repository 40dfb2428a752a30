import type { Change } from "../git/change.js";
import type { Attempt, AttemptResult, WorkerOutput } from "../schema/attempt.js";
import type { Epic, Intake, Size, Subtask } from "../schema/epic.js";
import type { PluginEvent } from "../schema/events.js";
import type { Isolation } from "./isolation.js";
import type { Examination, Memo } from "./proof.js";
import type { PartialRuns } from "./results.js";

export interface AttemptContext {
  signal: AbortSignal;
  /** Called once the worker has ended and its commit is in the repository, so that it is never paid for twice. */
  onBuilt(built: WorkerOutput): void | Promise<void>;
  /** Takes the worker's events. */
  emit(event: PluginEvent): void;
  memo?: Memo;
}

/** Services by name. A plugin declares its own by augmenting this interface. */
export interface Services {
  [isolation: `isolation.${string}`]: Isolation;
  /** Builds and proves attempts. Without one, they run in this process. */
  executor: { run(attempt: Attempt, context: AttemptContext): Promise<AttemptResult> };
  /** May clear one subtask's share of an epic with only some of the tests. What lands always gets them all. */
  "affected-tests": (examination: Examination) => Promise<PartialRuns | undefined>;
  /** Words the commit that lands. Without one, its message is the epic's title. */
  "commit-message": (work: CommitRequest) => Promise<{ subject: string; body: string; trailers: string[] }>;
  /** Measures a change for the size limits. Without one, nothing is too large. */
  size: (change: Change) => Size | Promise<Size>;
  /** The URL of a module that exports `parse(path, text)`, for checks. */
  parser: string;
  /** Resolves to the tree with the worker's files formatted. Without one, they are proven as they are. */
  formatter: (request: FormatRequest) => Promise<string>;
}

export interface FormatRequest extends Pick<AttemptContext, "signal" | "emit" | "memo"> {
  /** The commit whose settings hold, and the worker's files. */
  base: string;
  tree: string;
}

export interface CommitRequest {
  /** As the user wrote it. */
  epic: Epic;
  intake?: Intake;
  subtasks: Subtask[];
  /** The commit that it goes on top of. */
  base: string;
}
