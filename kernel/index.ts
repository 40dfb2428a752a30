// The public entry: all that a plugin, built-in or not, may import from the kernel.

export { BACKLOG_FILE, readBacklog } from "./config/backlog.js";
export { type Caller, diskSource, type FileSource, findCalledFiles } from "./config/called-files.js";
export { Consent, type ConsentOptions } from "./config/consent.js";
export { type Document, documentAt, refuseTypedNull, suggest, validate } from "./config/document.js";
export { CONFIG_FILES, codePermission, findConfig, isCode } from "./config/find.js";
export type { Permission } from "./config/permissions.js";
export { readDocument } from "./config/read-document.js";
export { Config, type TimeoutName } from "./config/schema.js";
export { type Setting, setting } from "./config/settings.js";
export { findYaml, readTextFile, yamlNames } from "./config/text.js";
export type { Check, CheckedFile, CheckModule, CheckTools, PerFileCheckModule } from "./contracts/check.js";
export type { Engine, RunRequest, RunResult } from "./contracts/engine.js";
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
} from "./contracts/hooks.js";
export type { Isolation, PreparedSite, SitePlan } from "./contracts/isolation.js";
export type * from "./contracts/package-settings.js";
export { API_VERSION, type CommandCall, type Forge, type Plugin, type PluginCommand } from "./contracts/plugin.js";
export type { Project, ProjectHandle } from "./contracts/project.js";
export type { Conclusion, Examination, ProofRequest } from "./contracts/proof.js";
export type { Comparison, PartialRuns, Results, Run } from "./contracts/results.js";
export type {
  AdviceRequest,
  AttemptContext,
  CommitRequest,
  FormatRequest,
  RetryPolicy,
  Services,
  SiteSetup,
  WorkspaceService,
} from "./contracts/services.js";
export type { Sandbox, Site, SiteRequest, SiteRunOptions } from "./contracts/site.js";
export type * from "./contracts/toolchain.js";
export { deepMerge, digest } from "./data.js";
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
export { loadPlugin, PLUGIN_FOLDER, pluginPermission } from "./host/load.js";
export { findPermissionsIn } from "./host/permissions.js";
export type { OpenOptions } from "./host/project.js";
export { type Cache, cacheFolderOf } from "./journal/cache.js";
export type { View, ViewDefinition } from "./journal/journal.js";
export { makeScratch } from "./journal/scratch.js";
export type { Pool, Task } from "./pool/pool.js";
export {
  anySignal,
  createQueue,
  settleAll,
  withDeadline,
  withDeadlinePaused,
  withStopwatch,
} from "./process/deadline.js";
export { CappedOutput, capture, clip } from "./process/output.js";
export {
  argvOf,
  type Command,
  type Environment,
  type ProcessResult,
  type RunOptions,
  runProcess,
} from "./process/run.js";
export { startWatchdog, type Watchdog } from "./process/watchdog.js";
export type { CheckResult, CheckTask } from "./proof/check-task.js";
export * from "./proof/results.js";
export { runChecks } from "./proof/run-checks.js";
export * from "./schema/attempt.js";
export * from "./schema/epic.js";
export * from "./schema/events.js";
export * from "./schema/receipt.js";
export { findSecrets } from "./secrets/known.js";
export { Redactor } from "./secrets/redactor.js";
export { openForge, type Session } from "./session/open-forge.js";
export type { EpicState } from "./state/epic-state.js";
export { EPIC_TRAILER, REVERT_TRAILER, readHistory, readLandedEpics, trailersIn } from "./state/history.js";
export { FETCHED_NOTES, fetchReceipts, NOTES_REF, readReceipt } from "./state/notes.js";
export { EPICS_VIEW, type EpicStatus } from "./state/view.js";
export { freePort } from "./workspace/environment.js";
