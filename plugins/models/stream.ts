import {
  type AssistantContent,
  defaultSettingsMiddleware,
  jsonSchema,
  type LanguageModelUsage,
  type ModelMessage,
  simulateStreamingMiddleware,
  streamText,
  wrapLanguageModel,
} from "ai";
import { anySignal } from "forge-agent";
import { parseJson } from "forge-agent/kit";
import type { Endpoint } from "./endpoints.js";
import { Endless, Stalled } from "./failures.js";
import type { Provider } from "./providers.js";
import type { Reply, Turn } from "./services.js";

// The SDK would print its warnings on standard output, which may be a stream of JSON.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

/** Far beyond any model's `max_tokens`: only a broken server gets here. */
const MAX_REPLY_CHARACTERS = 2_000_000;

export type Streamed = Omit<Reply, "usage"> & { usage: LanguageModelUsage };

/** One request, with no retry. It runs no tool. */
export async function streamReply(
  provider: Provider,
  { stream = true, stall_seconds, provider: name }: Endpoint,
  turn: Turn,
  signal: AbortSignal,
): Promise<Streamed> {
  const ended = new AbortController();
  const stall = setTimeout(
    () => ended.abort(new Stalled(`it was silent for ${stall_seconds} s`)),
    stall_seconds * 1000,
  );
  const { tools = [], reasoningEffort: effort } = turn;
  // Only a conversation reads its prompt again; a cache that is written and never read just costs more.
  const mark = tools.length > 0 ? provider.cacheMark : undefined;
  const middleware = [
    ...(turn.json ? [defaultSettingsMiddleware({ settings: { responseFormat: { type: "json" } } })] : []),
    ...(stream ? [] : [simulateStreamingMiddleware()]),
  ];
  const result = streamText({
    model: wrapLanguageModel({ model: provider.chat, middleware }),
    system: { role: "system", content: turn.system, providerOptions: mark },
    messages: mark ? withCacheMarks(turn.messages, mark) : turn.messages,
    tools: Object.fromEntries(
      tools.map(({ name, description, schema }) => [name, { description, inputSchema: jsonSchema(schema) }]),
    ),
    temperature: turn.temperature,
    maxOutputTokens: turn.maxTokens,
    providerOptions: effort === "none" ? provider.noReasoning : effort && provider.reasoning(effort),
    maxRetries: 0,
    abortSignal: anySignal(signal, ended.signal),
    onError() {},
  });
  try {
    let characters = 0;
    for await (const part of result.fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta") turn.onText?.(part.text);
      const piece = "text" in part ? part.text : "delta" in part ? part.delta : undefined;
      // A gateway may keep a dead stream open with empty pieces.
      if (piece !== "") stall.refresh();
      characters += piece?.length ?? 0;
      if (characters > MAX_REPLY_CHARACTERS) throw new Endless("its reply has no end");
    }
    signal.throwIfAborted();
    ended.signal.throwIfAborted();
    const [{ content, text, toolCalls, usage, finishReason, rawFinishReason, providerMetadata }] =
      (await result.steps) as [Awaited<typeof result.steps>[number]];
    // What came before a refusal is unfinished, so none of it is used.
    if (finishReason === "content-filter" || rawFinishReason === "refusal") {
      const refusal = Object(providerMetadata?.anthropic?.stopDetails).explanation ?? text.trim();
      const message = { role: "assistant", content: "(no answer)" } as const;
      return { text: "", calls: [], message, truncated: false, refusal, usage };
    }
    // A cut connection must not pass for a model that has finished.
    if (finishReason === "error" || (finishReason === "other" && !rawFinishReason))
      throw new Error(
        characters > 0
          ? "the reply broke off before its end"
          : `the reply was empty; if the server can't stream, set providers.${name}.stream to false`,
      );
    const parts = content.flatMap((part): Exclude<AssistantContent, string> => {
      const providerOptions = "providerMetadata" in part ? part.providerMetadata : undefined;
      if (part.type === "reasoning" || (part.type === "text" && part.text.trim()))
        return [{ type: part.type, text: part.text, providerOptions }];
      if (part.type !== "tool-call") return [];
      // Providers refuse a history that holds malformed arguments.
      const input = argumentsOf(part.input);
      const { toolCallId, toolName } = part;
      return [{ type: "tool-call", toolCallId, toolName, input: isObject(input) ? input : {}, providerOptions }];
    });
    return {
      text,
      // Some servers say `stop` beside tool calls, so the calls decide and the reason doesn't.
      calls: toolCalls.map((call) => ({ id: call.toolCallId, name: call.toolName, input: argumentsOf(call.input) })),
      message: { role: "assistant", content: parts.length > 0 ? parts : "(no answer)" },
      truncated: finishReason === "length",
      usage,
    };
  } catch (error) {
    throw ended.signal.reason ?? error;
  } finally {
    clearTimeout(stall);
    ended.abort();
  }
}

const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Some models encode their arguments twice. */
function argumentsOf(input: unknown): unknown {
  const decoded = typeof input === "string" ? parseJson(input) : undefined;
  return decoded === undefined ? input : argumentsOf(decoded);
}

/** Marks the end of this request, to write the cache, and the end of the last one, to read it. */
function withCacheMarks(messages: ModelMessage[], providerOptions: Provider["cacheMark"]): ModelMessage[] {
  const marked = [messages.length - 1, messages.findLastIndex(({ role }) => role === "assistant") - 1];
  return messages.map((message, at) => {
    if (!marked.includes(at)) return message;
    // On the last part, since that is where every protocol looks but Bedrock's.
    if (providerOptions?.bedrock) return { ...message, providerOptions };
    const parts = typeof message.content === "string" ? [{ type: "text", text: message.content }] : message.content;
    return { ...message, content: [...parts.slice(0, -1), { ...parts.at(-1), providerOptions }] } as ModelMessage;
  });
}
