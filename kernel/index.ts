// The public entry: all that a plugin, built-in or not, may import from the kernel.

export { BACKLOG_FILE, readBacklog } from "./config/backlog.js";
export { type Caller, diskSource, type FileSource, findCalledFiles } from "./config/called-files.js";
export { Consent, type ConsentOptions } from "./config/consent.js";
export { type Document, documentAt, suggest, validate } from "./config/document.js";
export { CONFIG_FILES, codePermission, findConfig, isCode } from "./config/find.js";
export type { Permission } from "./config/permissions.js";
export { readDocument } from "./config/read-document.js";
export { Config, type TimeoutName } from "./config/schema.js";
export { deepMerge, type Setting, setting } from "./config/settings.js";
export { findYaml, readTextFile, yamlNames } from "./config/text.js";
export {
  DeadlineExceeded,
  EpicStopped,
  messageOf,
  PluginFailed,
  StepFailed,
  Unavailable,
  UsageError,
} from "./errors.js";
export { type Change, changeWithin, type FileChange, readChange } from "./git/change.js";
export { git, splitNul, tryGit } from "./git/git.js";
export { type Edits, Repository } from "./git/repository.js";
export { snapshotCheckout } from "./git/snapshot.js";
export { MAX_TEXT_BYTES, readTree, relativeTo, type Tree } from "./git/tree.js";
export { withTemporaryCheckout } from "./git/worktrees.js";
export type {
  AttemptRecord,
  Decision,
  EpicEnd,
  Hooks,
  Job,
  Plan,
  Prompt,
  Proven,
  Step,
  TapContext,
  TestChanges,
} from "./host/hooks.js";
export { loadPlugin, PLUGIN_FOLDER, pluginPermission } from "./host/load.js";
export type { OpenOptions } from "./host/open.js";
export { findPermissionsIn } from "./host/permissions.js";
export {
  API_VERSION,
  type CommandCall,
  type CommitRequest,
  type Forge,
  type FormatRequest,
  type Plugin,
  type PluginCommand,
  type Services,
} from "./host/plugin.js";
export { type Cache, cacheFolderOf, digest } from "./journal/cache.js";
export type { View, ViewDefinition } from "./journal/journal.js";
export { makeScratch } from "./journal/scratch.js";
export { openForge, type Session } from "./open-forge.js";
export type { AttemptContext } from "./pipeline/attempt.js";
export type { RunRequest, RunResult } from "./pipeline/engine.js";
export type { Check, CheckedFile, CheckModule, CheckTools, PerFileCheckModule } from "./pool/check.js";
export type { Pool, Task } from "./pool/pool.js";
export { type CheckResult, type CheckTask, runChecks } from "./pool/run-checks.js";
export { anySignal, createQueue, settleAll, withDeadline, withDeadlinePaused } from "./process/deadline.js";
export type { Isolation, PreparedSite, Sandbox, SitePlan } from "./process/isolation.js";
export { CappedOutput, capture, clip } from "./process/output.js";
export {
  argvOf,
  type Command,
  type Environment,
  type ProcessResult,
  type RunOptions,
  runProcess,
} from "./process/run.js";
export type { Comparison } from "./proof/compare.js";
export type { Conclusion } from "./proof/conclude.js";
export { finding } from "./proof/context.js";
export type { Examination, PartialRuns, Results } from "./proof/examine.js";
export type { ProjectHandle } from "./proof/project-handle.js";
export type { ProofRequest } from "./proof/prove.js";
export * from "./proof/results.js";
export type * from "./proof/toolchain.js";
export * from "./schema/attempt.js";
export * from "./schema/epic.js";
export * from "./schema/events.js";
export * from "./schema/receipt.js";
export { findSecrets } from "./secrets/known.js";
export { Redactor } from "./secrets/redactor.js";
export type { EpicState } from "./state/epic-state.js";
export { EPIC_TRAILER, REVERT_TRAILER, readHistory, readLandedEpics, trailersIn } from "./state/history.js";
export { FETCHED_NOTES, fetchReceipts, NOTES_REF, readReceipt } from "./state/notes.js";
export { EPICS_VIEW, type EpicStatus } from "./state/view.js";
export { freePort } from "./workspace/environment.js";
export type * from "./workspace/package-settings.js";
export type { Site, SiteRequest, SiteRunOptions } from "./workspace/site.js";
