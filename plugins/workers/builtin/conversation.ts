import type { Attempt, Site, Usage } from "forge-agent";
import type { ModelContext, ReasoningEffort, Tool } from "../../models/services.js";
import type { McpServers } from "./mcp/servers.js";

declare module "forge-agent" {
  interface Services {
    conversations: Conversations;
  }
}

export interface ConversationRequest {
  role: string;
  /** What the user says. The role's own prompt is sent once, whether or not this holds it. */
  prompt: string;
  /** Where the tools work. */
  site: Site;
  /** The site holds the user's own files, so the project's instructions are read there, and not from the base. */
  inUsersFolder?: boolean;
  /** The conversation to go on with, or the id for a new one. It is kept as the blob `conversation/ID`. */
  id?: string;
  attempt?: Attempt;
  /** In place of the role's prompt. */
  system?: string;
  /** Offer only the tools that are marked as changing nothing. */
  readOnly?: boolean;
  /** Picks from the tools on offer. */
  choose?(tools: Tool[]): Tool[];
  /** Tools for this conversation alone. */
  tools?: Tool[];
  /** Beside those of the config. */
  mcpServers?: McpServers;
  /** Default: the role's `max_turns`, or a budget that fits the task. */
  maxTurns?: number;
  temperature?: number;
  reasoningEffort?: ReasoningEffort;
  onMessage?(message: LiveMessage): void;
}

/** What happens, as it happens. */
export type LiveMessage =
  | { type: "system"; subtype: "init"; session_id: string; model: string; cwd: string; tools: string[] }
  | { type: "assistant"; content: string }
  | { type: "tool_use"; id: string; name: string; arguments: unknown }
  | { type: "tool_result"; id: string; name: string; content: string; is_error: boolean };

/** Why a conversation ended without an answer. */
export const CUT_SHORT = {
  max_turns: "It used all its turns.",
  no_progress: "It kept repeating itself, and was stopped.",
  context_full: "The conversation no longer fits the model's context window, and can't be made shorter.",
  refused: "The model refused to go on.",
  empty_reply: "The model's replies were empty.",
};

export interface ConversationResult {
  id: string;
  ended: "answered" | keyof typeof CUT_SHORT;
  /** The model's last words, or the reason for its refusal. */
  text: string;
  model: string;
  turns: number;
  usage: Usage;
}

export interface Conversations {
  /** Lets the role's model use tools until it replies without one. All that its tools started ends with it. */
  run(request: ConversationRequest, context: ModelContext): Promise<ConversationResult>;
}
