import { createHash } from "node:crypto";
import type { AssistantContent, ModelMessage } from "ai";
import type { ModelRequest } from "forge-agent/api";

/**
 * Claude binds each thinking block to the system prompt, the tools and the messages before it, and refuses a request
 * in which any of those has changed. So each reply is stamped with a hash of all that, and keeps its thinking only
 * while the hash still holds. Compaction, a resumed conversation and a replay all change it.
 */
export function bindThinking(model: string, { system, tools, messages }: ModelRequest) {
  const history = createHash("sha256").update(JSON.stringify([model, system, tools]));
  const digest = () => history.copy().digest("base64");
  const valid = messages.map((message) => {
    const isBound = message.providerOptions?.forge?.history === digest();
    history.update(JSON.stringify(message));
    return isBound ? message : withoutBoundThinking(message);
  });
  return {
    /** The messages to send. */
    messages: valid,
    /** Marks the reply to them. */
    stamp: (reply: ModelMessage): ModelMessage => ({ ...reply, providerOptions: { forge: { history: digest() } } }),
  };
}

type Part = Exclude<AssistantContent, string>[number];

/** Other models' reasoning stays: Gemini, OpenAI and DeepSeek each refuse a tool call that has lost it. */
export function withoutBoundThinking(message: ModelMessage): ModelMessage {
  if (message.role !== "assistant" || typeof message.content === "string") return message;
  const content = message.content.flatMap((part): Part[] => {
    if (!hasClaudeThinking(part)) return [part];
    return part.type === "reasoning" ? [] : [{ ...part, providerOptions: undefined } as Part];
  });
  return { ...message, content: content.length > 0 ? content : "(no answer)" };
}

function hasClaudeThinking(part: Part): boolean {
  const { anthropic, bedrock, openrouter } = ("providerOptions" in part && part.providerOptions) || {};
  if (anthropic || bedrock) return part.type === "reasoning";
  // OpenRouter keeps a copy on the tool call.
  const details = (openrouter?.reasoning_details ?? []) as { format?: string }[];
  return details.some(({ format }) => format?.startsWith("anthropic"));
}
