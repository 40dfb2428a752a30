import type { Usage } from "forge-agent";

/** The first message. It names the conversation, the model, the folder and the available tools. */
export interface SystemMessage {
  type: "system";
  subtype: "init";
  session_id: string;
  model: string;
  cwd: string;
  tools: string[];
}

/** A piece of the model's reply, sent as it streams. */
export interface AssistantMessage {
  type: "assistant";
  /** The next piece of the reply. */
  content: string;
}

/** The model called a tool. */
export interface ToolUseMessage {
  type: "tool_use";
  id: string;
  name: string;
  arguments: unknown;
}

/** The last message of a conversation that succeeded. `result` is the final reply. */
export interface ResultMessage {
  type: "result";
  result: string;
  session_id: string;
  usage: Usage;
  turns: number;
}

/** The last message of a conversation that failed. */
export interface ErrorMessage {
  type: "error";
  error: string;
  exitCode: number;
}

/** Any message that `query` yields. Check `type` to narrow it. */
export type ForgeMessage = SystemMessage | AssistantMessage | ToolUseMessage | ResultMessage | ErrorMessage;
