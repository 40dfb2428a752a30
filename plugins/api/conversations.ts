import type { JSONSchema7 } from "ai";
import type { Attempt, Site, Usage } from "forge-agent";
import type { z } from "zod";
import type { ModelContext, ReasoningEffort } from "./models.js";

/** The `conversations` service. */
export interface Conversations {
  /** Lets a role's model call tools until it replies without one. Processes that its tools started end with it. */
  run(request: ConversationRequest, context: ModelContext): Promise<ConversationResult>;
}

/** The argument of `conversations.run`. */
export interface ConversationRequest {
  role: string;
  /** The user's message. The role's own prompt is sent once, whether or not this contains it. */
  prompt: string;
  /** The worktree that the tools work in. */
  site: Site;
  /** Set if `site` is the user's own folder. The project's instructions are then read from it, not from the base commit. */
  inUsersFolder?: boolean;
  /** The conversation to continue, or the id for a new one. It is stored as the blob `conversation/ID`. */
  id?: string;
  attempt?: Attempt;
  /** Replaces the role's prompt. */
  system?: string;
  /** Offers only the tools that are marked `readOnly`. */
  readOnly?: boolean;
  /** Filters the available tools. */
  choose?(tools: Tool[]): Tool[];
  /** Extra tools for this conversation only. */
  tools?: Tool[];
  /** Extra MCP servers by name, in addition to the config's `mcp_servers`. */
  mcpServers?: Record<string, McpServer>;
  /** Default: the role's `max_turns`, or a limit that grows with the task. */
  maxTurns?: number;
  temperature?: number;
  reasoningEffort?: ReasoningEffort;
  /** Called after each turn. Any text that it returns goes to the model, and keeps the conversation going. */
  interject?(): string;
  /** Called with each message as it happens. */
  onMessage?(message: LiveMessage): void;
}

/** An entry of `mcp_servers`. It has either a `command` or a `url`. */
export interface McpServer {
  type?: "stdio" | "http" | "sse";
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  /** False runs the command outside the sandbox. */
  isolated?: boolean;
  url?: string;
  headers?: Record<string, string>;
}

/** One step of a running conversation. */
export type LiveMessage =
  | { type: "system"; subtype: "init"; session_id: string; model: string; cwd: string; tools: string[] }
  | { type: "assistant"; content: string }
  | { type: "tool_use"; id: string; name: string; arguments: unknown }
  | { type: "tool_result"; id: string; name: string; content: string; is_error: boolean };

/** How a conversation ended. */
export interface ConversationResult {
  id: string;
  ended: "answered" | "max_turns" | "no_progress" | "context_full" | "refused" | "empty_reply";
  /** The model's last message, or the reason for its refusal. */
  text: string;
  model: string;
  turns: number;
  usage: Usage;
}

/** The `tools` service. */
export interface Tools {
  /** Registers a source of tools. It is called at the start of each conversation. */
  add(source: (scope: ToolScope) => Tool[] | Promise<Tool[]>): void;
  /** The tools of all sources, for one conversation. */
  for(scope: ToolScope): Promise<Tool[]>;
}

/** A tool that the built-in agent offers its model. If `run` throws, the model gets the error's message. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** A zod schema, which validates each call, or a JSON Schema, which doesn't. */
  input: z.ZodType<Input> | JSONSchema7;
  /** Set if it changes nothing, so that a read-only role may use it. */
  readOnly?: boolean;
  run(input: Input): Promise<string>;
}

/** The conversation that tools are requested for. `signal` aborts when it ends. */
export interface ToolScope extends ModelContext {
  role: string;
  site: Site;
  attempt?: Attempt;
}
