// forge-agent/sdk. It drives the `forge` command, and so loads nothing but Node's own modules.
export type { JournalEvent, Receipt, Recorded, Usage } from "forge-agent";
export { ForgeAbortError, ForgeBinaryNotFoundError, ForgeOutputParseError, ForgeProcessError } from "./errors.js";
export type {
  AssistantMessage,
  ErrorMessage,
  ForgeMessage,
  ResultMessage,
  SystemMessage,
  ToolUseMessage,
} from "./messages.js";
export type {
  ForgeConfig,
  McpServer,
  ProcessOptions,
  QueryOptions,
  ReasoningEffort,
  RunOptions,
  VerifyOptions,
} from "./options.js";
export { type QueryRequest, query } from "./query.js";
export { isEvent, run } from "./run.js";
export { answer, cancel, type EpicReply, tell } from "./talk.js";
export { verify } from "./verify.js";
