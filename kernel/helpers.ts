// The entry `#kernel`: helpers and types that the built-in plugins and the studio share with the kernel. Not public.

export { BACKLOG_FILE, readBacklog } from "./config/backlog.js";
export type { FileSource } from "./config/called-files.js";
export { diskSource, findCalledFiles } from "./config/called-files.js";
export { Consent } from "./config/consent.js";
export type { Document } from "./config/document.js";
export { documentAt, refuseTypedNull, suggest, validate } from "./config/document.js";
export { CONFIG_FILES, findConfig } from "./config/find.js";
export { readDocument } from "./config/read-document.js";
export { findYaml, readTextFile, yamlNames } from "./config/text.js";
export type { Engine, RunRequest, RunResult } from "./contracts/engine.js";
export type { RegistryCredential, SandboxPlace, SandboxSettings } from "./contracts/package-settings.js";
export type { Project, ProjectHandle } from "./contracts/project.js";
export type { PartialRuns } from "./contracts/results.js";
export type { AdviceRequest, CommitRequest, FormatRequest, RetryPolicy } from "./contracts/services.js";
export type { SiteRequest, TrustedSiteRequest } from "./contracts/site.js";
export { deepMerge, digest, parseJson } from "./data.js";
export { DeadlineExceeded } from "./errors.js";
export { changeWithin } from "./git/change.js";
export { git, STREAM_LARGE_FILES, splitNul, tryGit } from "./git/git.js";
export type { Edits } from "./git/repository.js";
export { MAX_TEXT_BYTES, relativeTo } from "./git/tree.js";
export { Cache, cacheFolderOf } from "./journal/cache.js";
export { makeScratch, sweepScratch } from "./journal/scratch.js";
export { resolveWorkFolder } from "./journal/work-folder.js";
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
export { blames, describeRun, exitCodeAgrees, inProject, loadFailureOf } from "./proof/results.js";
export { describeFailures } from "./proof/setup-faults.js";
export type { EpicInput } from "./schema/epic.js";
export {
  Backlog,
  compareTasks,
  findDependencyError,
  hasOwnTitle,
  Id,
  Intake,
  needsTests,
  Size,
  Subtasks,
  taskDigest,
  withIntake,
} from "./schema/epic.js";
export { isKernelEvent } from "./schema/events.js";
export { Demands, OldTest, Severity, unwaived } from "./schema/receipt.js";
export { findSecrets, SHORTEST_SECRET } from "./secrets/known.js";
export { Redactor } from "./secrets/redactor.js";
export type { EpicState } from "./state/epic-state.js";
export { isCloseTo } from "./state/epic-state.js";
export type { History } from "./state/history.js";
export { EPIC_TRAILER, readHistory, readLandedEpics } from "./state/history.js";
export { FETCHED_NOTES, NOTES_REF, readReceipt, writeReceipt } from "./state/notes.js";
export type { EpicStatus } from "./state/view.js";
export { EPICS_VIEW } from "./state/view.js";
