import type { ConversationResult } from "forge-agent/api";

/** Why a conversation ended without an answer. */
export const STOP_REASONS: Record<Exclude<ConversationResult["ended"], "answered">, string> = {
  max_turns: "It used all its turns.",
  no_progress: "It kept repeating itself, and was stopped.",
  context_full: "The conversation no longer fits the model's context window, and can't be made shorter.",
  refused: "The model refused to continue.",
  empty_reply: "The model's replies were empty.",
};
