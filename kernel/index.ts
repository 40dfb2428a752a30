// The entry `forge-agent`: what any plugin may import from the kernel. docs/reference/api.md lists it.

export { setting } from "./config/settings.js";
export type { Check } from "./contracts/check.js";
export type { Decision, EpicEnd, Job, Plan, Prompt, Proven, Step, TapContext, TestChanges } from "./contracts/hooks.js";
export type { CommandCall, Forge, Plugin, PluginCommand } from "./contracts/plugin.js";
export type { Recipe } from "./contracts/project.js";
export type { Conclusion, Examination } from "./contracts/proof.js";
export type { Run } from "./contracts/results.js";
export type { Isolation, Services } from "./contracts/services.js";
export type { Sandbox, Site, SiteRunOptions } from "./contracts/site.js";
export type {
  Diagnostic,
  Inspection,
  Overlay,
  ProjectFiles,
  Reading,
  Role,
  Selection,
  TestReport,
  TestResult,
  Toolchain,
  Workspace,
} from "./contracts/toolchain.js";
export { MARKS_FOLDER } from "./contracts/toolchain.js";
export { EpicStopped, StepFailed, Unavailable, UsageError } from "./errors.js";
export type { Change, FileChange } from "./git/change.js";
export { Repository } from "./git/repository.js";
export { readTree, type Tree } from "./git/tree.js";
export { clip } from "./process/output.js";
export { type Command, type Environment, type ProcessResult, type RunOptions, runProcess } from "./process/run.js";
export { Attempt, Usage, WorkerReport } from "./schema/attempt.js";
export { Epic, Subtask } from "./schema/epic.js";
export { isEvent, type JournalEvent, type Recorded, Stop } from "./schema/events.js";
export { Commands, Finding, type FindingInput, finding, NotChecked, Receipt } from "./schema/receipt.js";
