// forge-agent/sdk. It drives the `forge` command, and so loads nothing but Node's own modules.
export { ForgeAbortError, ForgeBinaryNotFoundError, ForgeOutputParseError, ForgeProcessError } from "./errors.js";
export type {
  AssistantMessage,
  ErrorMessage,
  ForgeMessage,
  ResultMessage,
  SystemMessage,
  ToolUseMessage,
  Usage,
} from "./messages.js";
export type { ForgeConfig, McpServer, QueryOptions, ReasoningEffort, RunOptions, VerifyOptions } from "./options.js";
export { type QueryRequest, query } from "./query.js";
export { isEvent, type JournalEvent, type Recorded, run } from "./run.js";
export { type Receipt, verify } from "./verify.js";
