// The entry `#kernel`: helpers and types that the built-in plugins and the studio share with the kernel. Not public.

export type { Document, Path, TruncatedValue } from "./contracts/document.js";
export type { Engine, RunRequest, RunResult } from "./contracts/engine.js";
export { API_VERSION } from "./contracts/plugin.js";
export type { Project, ProjectHandle } from "./contracts/project.js";
export type { PartialRuns } from "./contracts/results.js";
export type { AdviceRequest, CommitRequest, FormatRequest, RetryPolicy } from "./contracts/services.js";
export type { SiteRequest, TrustedSiteRequest } from "./contracts/site.js";
export { digest, isRecord, listSome, parseJson, valueAt } from "./data.js";
export { DeadlineExceeded } from "./errors.js";
export { changeWithin } from "./git/change.js";
export { git, readPrograms, STREAM_LARGE_FILES, splitNul, tryGit } from "./git/git.js";
export type { Program } from "./git/programs.js";
export { asArguments } from "./git/programs.js";
export type { Edits } from "./git/repository.js";
export { MAX_TEXT_BYTES, relativeTo } from "./git/tree.js";
export type { LoadedProject } from "./host/loaded-project.js";
export { Cache, cacheFolderOf } from "./journal/cache.js";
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
export { blames, describeRun, exitCodeAgrees, inProject, isWithin } from "./proof/results.js";
export { readError } from "./proof/setup-faults.js";
export { WorkerOutput } from "./schema/attempt.js";
export type { EpicInput } from "./schema/epic.js";
export {
  Backlog,
  compareTasks,
  findDependencyError,
  hasOwnTitle,
  Id,
  Intake,
  isSameWork,
  Size,
  Subtasks,
  taskDigest,
  withIntake,
} from "./schema/epic.js";
export { isKernelEvent, KernelEvent, OutcomeKind, type PersonSource } from "./schema/events.js";
export { Demands, OldTest, Severity, unwaived, verdictOf } from "./schema/receipt.js";
export type { Secret } from "./secrets/redactor.js";
export { isDistinctive, Redactor, SHORTEST_SECRET } from "./secrets/redactor.js";
export type { EpicState } from "./state/epic-state.js";
export { isCloseTo } from "./state/epic-state.js";
export type { History } from "./state/history.js";
export { EPIC_TRAILER, REVERT_TRAILER, readHistory, readLandedEpics } from "./state/history.js";
export { FETCHED_NOTES, fetchReceipts, NOTES_REF, readReceipt, writeReceipt } from "./state/notes.js";
export type { EpicStatus } from "./state/view.js";
export { EPICS_VIEW } from "./state/view.js";
