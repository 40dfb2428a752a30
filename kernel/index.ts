// The entry `forge-agent`: what any plugin may import from the kernel. docs/reference/api.md lists it.

export { Config } from "./config/schema.js";
export type { Permission } from "./config/settings.js";
export { type Setting, setting } from "./config/settings.js";
export type { Check } from "./contracts/check.js";
export type {
  AttemptRecord,
  Decision,
  EpicEnd,
  Job,
  Plan,
  Prompt,
  Proven,
  Step,
  TapContext,
  TestChanges,
} from "./contracts/hooks.js";
export type { CommandCall, Forge, Plugin, PluginCommand } from "./contracts/plugin.js";
export type { Recipe } from "./contracts/project.js";
export type { Conclusion, Examination, ProofRequest } from "./contracts/proof.js";
export type { Comparison, Results, Run, Trace } from "./contracts/results.js";
export type { AttemptContext, Isolation, Services } from "./contracts/services.js";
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
export { EpicStopped, messageOf, StepFailed, Unavailable, UsageError } from "./errors.js";
export { type Change, type FileChange, readChange } from "./git/change.js";
export { Repository } from "./git/repository.js";
export { readTree, type Tree } from "./git/tree.js";
export type { View, ViewDefinition } from "./journal/journal.js";
export { clip } from "./process/output.js";
export { type Command, type Environment, type ProcessResult, type RunOptions, runProcess } from "./process/run.js";
export { aboutTest, byId, changedPaths } from "./proof/results.js";
export { Attempt, AttemptResult, Usage, WorkerReport } from "./schema/attempt.js";
export { Claim, Epic, Kind, Subtask } from "./schema/epic.js";
export { isEvent, type JournalEvent, Outcome, type PluginEvent, type Recorded, Stop } from "./schema/events.js";
export {
  Commands,
  Criterion,
  Finding,
  type FindingInput,
  finding,
  NotChecked,
  Receipt,
  Verdict,
} from "./schema/receipt.js";
