// The entry `#kernel`: helpers and types that the built-in plugins and the studio share with the kernel. Not public.

export { Config } from "./config/schema.js";
export type { Permission, Setting } from "./config/settings.js";
export type { Document, Path, TruncatedValue } from "./contracts/document.js";
export type { Engine, RunRequest, RunResult } from "./contracts/engine.js";
export type { AttemptRecord } from "./contracts/hooks.js";
export { API_VERSION } from "./contracts/plugin.js";
export type { Project, ProjectHandle } from "./contracts/project.js";
export type { ProofRequest } from "./contracts/proof.js";
export type { PartialRuns, Results, Trace } from "./contracts/results.js";
export type { AdviceRequest, AttemptContext, CommitRequest, FormatRequest, RetryPolicy } from "./contracts/services.js";
export type { SiteRequest, TrustedSiteRequest } from "./contracts/site.js";
export { digest, isRecord, listSome, parseJson, valueAt } from "./data.js";
export { DeadlineExceeded, messageOf } from "./errors.js";
export { changeWithin, readChange } from "./git/change.js";
export { git, readPrograms, STREAM_LARGE_FILES, splitNul, tryGit } from "./git/git.js";
export type { Program } from "./git/programs.js";
export { asArguments } from "./git/programs.js";
export type { Edits } from "./git/repository.js";
export { MAX_TEXT_BYTES, relativeTo } from "./git/tree.js";
export type { LoadedProject } from "./host/loaded-project.js";
export { Cache, cacheFolderOf } from "./journal/cache.js";
export type { View, ViewDefinition } from "./journal/journal.js";
export { makeScratch, sweepScratch } from "./journal/scratch.js";
export { questionOutcome } from "./pipeline/talk.js";
export {
  anySignal,
  createQueue,
  outsideDeadlines,
  settleAll,
  withDeadline,
  withDeadlinePaused,
  withInnermostDeadlinePaused,
  withStopwatch,
} from "./process/deadline.js";
export { requireDiskSpace } from "./process/disk.js";
export { CappedOutput, capture } from "./process/output.js";
export { argvOf } from "./process/run.js";
export type { Watchdog } from "./process/watchdog.js";
export { startWatchdog } from "./process/watchdog.js";
export {
  aboutTest,
  blames,
  byId,
  changedPaths,
  describeRun,
  exitCodeAgrees,
  inProject,
  isWithin,
} from "./proof/results.js";
export { readError } from "./proof/setup-faults.js";
export { AttemptResult, WorkerOutput } from "./schema/attempt.js";
export type { EpicInput } from "./schema/epic.js";
export {
  Backlog,
  Claim,
  compareTasks,
  findDependencyError,
  hasOwnTitle,
  Id,
  Intake,
  isSameWork,
  Kind,
  Size,
  Subtasks,
  taskDigest,
  withIntake,
} from "./schema/epic.js";
export {
  isKernelEvent,
  KernelEvent,
  Outcome,
  OutcomeKind,
  type PersonSource,
  type PluginEvent,
} from "./schema/events.js";
export { Criterion, Demands, OldTest, Severity, unwaived, Verdict, verdictOf } from "./schema/receipt.js";
export type { Secret } from "./secrets/redactor.js";
export { isDistinctive, Redactor, SHORTEST_SECRET } from "./secrets/redactor.js";
export type { EpicState } from "./state/epic-state.js";
export { isCloseTo } from "./state/epic-state.js";
export type { History } from "./state/history.js";
export { EPIC_TRAILER, REVERT_TRAILER, readHistory, readLandedEpics } from "./state/history.js";
export { FETCHED_NOTES, fetchReceipts, NOTES_REF, readReceipt, writeReceipt } from "./state/notes.js";
export type { EpicStatus } from "./state/view.js";
export { EPICS_VIEW } from "./state/view.js";
