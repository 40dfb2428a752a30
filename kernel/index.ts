// The entry `forge-agent`: all that a plugin, built-in or not, may import from the kernel. docs/reference/api.md lists it.

export { BACKLOG_FILE, readBacklog } from "./config/backlog.js";
export { type Caller, diskSource, type FileSource, findCalledFiles } from "./config/called-files.js";
export { Consent } from "./config/consent.js";
export { type Document, documentAt, refuseTypedNull, suggest, validate } from "./config/document.js";
export { CONFIG_FILES, findConfig } from "./config/find.js";
export type { Permission } from "./config/permissions.js";
export { readDocument } from "./config/read-document.js";
export { Config } from "./config/schema.js";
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
export type {
  PackageSettings,
  RegistryCredential,
  SandboxPlace,
  SandboxSettings,
  SettingsSources,
} from "./contracts/package-settings.js";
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
export type {
  Candidate,
  Diagnostic,
  Formatter,
  Inspection,
  Linter,
  Mutant,
  Overlay,
  ProjectFiles,
  Reading,
  Role,
  Selection,
  ShellCommands,
  TestReport,
  TestResult,
  TestSpan,
  Toolchain,
  Tripwire,
  Workspace,
} from "./contracts/toolchain.js";
export { deepMerge, digest } from "./data.js";
export { EpicStopped, messageOf, StepFailed, Unavailable, UsageError } from "./errors.js";
export { type Change, changeWithin, type FileChange, readChange } from "./git/change.js";
export { git, splitNul, tryGit } from "./git/git.js";
export { type Edits, Repository } from "./git/repository.js";
export { snapshotCheckout } from "./git/snapshot.js";
export { MAX_TEXT_BYTES, readTree, relativeTo, type Tree } from "./git/tree.js";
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
export {
  aboutTest,
  blames,
  byId,
  changedPaths,
  describeRun,
  exitCodeAgrees,
  inProject,
  loadFailureOf,
} from "./proof/results.js";
export { Attempt, AttemptResult, Usage, WorkerReport } from "./schema/attempt.js";
export {
  Backlog,
  Claim,
  Epic,
  type EpicInput,
  findDependencyError,
  hasOwnTitle,
  Id,
  Intake,
  Kind,
  Size,
  SizeBudget,
  Subtask,
  Subtasks,
  withIntake,
} from "./schema/epic.js";
export {
  isEvent,
  isKernelEvent,
  type JournalEvent,
  Outcome,
  type PluginEvent,
  type Recorded,
  Request,
  Stop,
} from "./schema/events.js";
export {
  Commands,
  Demands,
  Finding,
  type FindingInput,
  finding,
  NotChecked,
  OldTest,
  Receipt,
  Severity,
  unwaived,
  Verdict,
} from "./schema/receipt.js";
export { findSecrets } from "./secrets/known.js";
export { Redactor } from "./secrets/redactor.js";
export type { EpicState } from "./state/epic-state.js";
export { EPIC_TRAILER, readHistory, readLandedEpics } from "./state/history.js";
export { FETCHED_NOTES, NOTES_REF, readReceipt } from "./state/notes.js";
export { EPICS_VIEW, type EpicStatus } from "./state/view.js";
export { freePort } from "./workspace/environment.js";
