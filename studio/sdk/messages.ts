import type { Usage } from "forge-agent";

export type { Usage };

export interface SystemMessage {
  type: "system";
  subtype: "init";
  session_id: string;
  model: string;
  cwd: string;
  tools: string[];
}

export interface AssistantMessage {
  type: "assistant";
  /** The next piece of the reply. */
  content: string;
}

export interface ToolUseMessage {
  type: "tool_use";
  id: string;
  name: string;
  arguments: unknown;
}

export interface ResultMessage {
  type: "result";
  result: string;
  session_id: string;
  usage: Usage;
  turns: number;
}

export interface ErrorMessage {
  type: "error";
  error: string;
  exitCode: number;
}

export type ForgeMessage = SystemMessage | AssistantMessage | ToolUseMessage | ResultMessage | ErrorMessage;
