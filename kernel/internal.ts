// The entry `#internal`: what more the studio needs. Nothing outside this package can import it.

export type { ConsentOptions } from "./config/consent.js";
export { codePermission, isCode } from "./config/find.js";
export { loadPlugin, PLUGIN_FOLDER, pluginPermission } from "./host/load.js";
export { findPermissionsIn } from "./host/permissions.js";
export type { OpenOptions } from "./host/project.js";
export type { CheckTask } from "./proof/check-task.js";
export { runChecks } from "./proof/run-checks.js";
export { WorkerOutput } from "./schema/attempt.js";
export { isSameWork } from "./schema/epic.js";
export { KernelEvent, OutcomeKind, type PersonSource } from "./schema/events.js";
export { verdictOf } from "./schema/receipt.js";
export { openForge, type Session } from "./session/open-forge.js";
export { REVERT_TRAILER } from "./state/history.js";
export { fetchReceipts } from "./state/notes.js";
