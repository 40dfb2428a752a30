import {
  type AssistantContent,
  defaultSettingsMiddleware,
  jsonSchema,
  type LanguageModelUsage,
  type ModelMessage,
  type StepResult,
  simulateStreamingMiddleware,
  streamText,
  type ToolSet,
  wrapLanguageModel,
} from "ai";
import type { ModelReply, ModelRequest } from "forge-agent/api";
import { anySignal, parseJson } from "#kernel";
import type { Endpoint } from "./endpoints.js";
import { ReplyStalled, ReplyTooLong } from "./failures.js";
import type { Provider } from "./providers.js";
import type { Sampling } from "./quirks.js";
import { watchResponses } from "./watch-responses.js";

// The SDK would print its warnings on standard output, which may be a stream of JSON.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

/** Far beyond any model's `max_tokens`: only a broken server gets here. */
const MAX_REPLY_CHARACTERS = 2_000_000;
/** No model thinks this long, so a stream that holds only pings for longer is dead. */
const MAX_THINKING_SECONDS = 3600;

/** A request with the role's settings filled in. */
export type Request = Omit<ModelRequest, keyof Sampling> & Sampling;

export interface Streamed extends Omit<ModelReply, "usage"> {
  usage: LanguageModelUsage;
  /** Some of its tokens went to thinking. */
  thought: boolean;
}

export const refused = (refusal: string): Omit<ModelReply, "usage"> => ({
  text: "",
  calls: [],
  message: { role: "assistant", content: "(no answer)" },
  truncated: false,
  refusal,
});

/** One request, with no retry. It runs no tool. `received` counts the characters so far, for a reply that breaks off. */
export async function streamReply(
  provider: Provider,
  endpoint: Endpoint,
  request: Request,
  { signal, received }: { signal: AbortSignal; received: { characters: number; hasBegun: boolean } },
): Promise<Streamed> {
  const ended = new AbortController();
  const giveUpAfter = (seconds: number, what: string) =>
    setTimeout(() => ended.abort(new ReplyStalled(`it ${what} for ${seconds} s`)), seconds * 1000);
  const silence = giveUpAfter(endpoint.stall_seconds, "was silent");
  const idling = giveUpAfter(Math.max(endpoint.stall_seconds, MAX_THINKING_SECONDS), "sent only pings");
  // The SDK passes on no pings or comments, so life shows in the bytes. A chat completions chunk counts by what it
  // holds, since a gateway may keep a dead stream open with empty ones.
  const onBytes = (bytes: Uint8Array) => void (Buffer.from(bytes).includes('"choices"') || silence.refresh());
  try {
    const result = watchResponses(onBytes, () => start(provider, endpoint, request, anySignal(signal, ended.signal)));
    for await (const part of result.fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta") request.onText?.(part.text);
      if (part.type.endsWith("-start")) received.hasBegun = true;
      const piece = "text" in part ? part.text : "delta" in part ? part.delta : undefined;
      if (piece === "") continue;
      silence.refresh();
      idling.refresh();
      received.characters += piece?.length ?? 0;
      if (received.characters > MAX_REPLY_CHARACTERS) throw new ReplyTooLong("its reply has no end");
    }
    signal.throwIfAborted();
    ended.signal.throwIfAborted();
    const [step] = (await result.steps) as [StepResult<ToolSet>];
    // A cut connection must not pass for a model that has finished.
    if (step.finishReason === "error" || (step.finishReason === "other" && !step.rawFinishReason))
      throw new Error(
        received.characters > 0 || step.rawFinishReason
          ? `the reply broke off before its end${step.rawFinishReason ? `: ${step.rawFinishReason}` : ""}`
          : `the reply was empty; if the server can't stream, set providers.${endpoint.provider}.stream to false`,
      );
    return readStep(step);
  } catch (error) {
    throw ended.signal.reason ?? error;
  } finally {
    clearTimeout(silence);
    clearTimeout(idling);
    ended.abort();
  }
}

function start(provider: Provider, { stream = true }: Endpoint, request: Request, abortSignal: AbortSignal) {
  const { tools = [] } = request;
  // Only a conversation reads its prompt again; a cache that is written and never read just costs more.
  const mark = tools.length > 0 ? provider.cacheMark : undefined;
  const middleware = [
    ...(request.json ? [defaultSettingsMiddleware({ settings: { responseFormat: { type: "json" } } })] : []),
    ...(stream ? [] : [simulateStreamingMiddleware()]),
  ];
  return streamText<ToolSet>({
    model: wrapLanguageModel({ model: provider.chat, middleware }),
    system: { role: "system", content: request.system, providerOptions: mark },
    messages: mark ? withCacheMarks(request.messages, mark) : request.messages,
    tools: Object.fromEntries(
      tools.map(({ name, description, schema }) => [
        name,
        { description, inputSchema: jsonSchema(schema), strict: provider.strictTools },
      ]),
    ),
    temperature: request.temperature,
    maxOutputTokens: request.maxTokens,
    providerOptions: provider.options(request.reasoningEffort),
    maxRetries: 0,
    abortSignal,
    onError() {},
  });
}

function readStep(step: StepResult<ToolSet>): Streamed {
  const { content, text, toolCalls, usage, finishReason, rawFinishReason, providerMetadata } = step;
  const thought = step.reasoning.length > 0 || Boolean(usage.outputTokenDetails.reasoningTokens);
  // What came before a refusal is unfinished, so none of it is used. Bedrock and gateways pass on Claude's raw stop
  // reason.
  if (finishReason === "content-filter" || rawFinishReason === "refusal") {
    const reason = Object(providerMetadata?.anthropic?.stopDetails).explanation ?? text.trim();
    return { ...refused(reason), usage, thought };
  }
  const parts = content.flatMap((part): Exclude<AssistantContent, string> => {
    const providerOptions = "providerMetadata" in part ? part.providerMetadata : undefined;
    if (part.type === "reasoning" || (part.type === "text" && part.text.trim()))
      return [{ type: part.type, text: part.text, providerOptions }];
    if (part.type !== "tool-call") return [];
    // Providers refuse a history that holds malformed arguments.
    const input = decodeArguments(part.input);
    const { toolCallId, toolName } = part;
    return [{ type: "tool-call", toolCallId, toolName, input: isObject(input) ? input : {}, providerOptions }];
  });
  // They also refuse a message that holds nothing but thinking.
  const hasContent = parts.some(({ type }) => type !== "reasoning");
  return {
    text,
    // Some servers say `stop` beside tool calls, so the calls decide and the reason doesn't.
    calls: toolCalls.map((call) => ({ id: call.toolCallId, name: call.toolName, input: decodeArguments(call.input) })),
    message: { role: "assistant", content: hasContent ? parts : "(no answer)" },
    truncated: finishReason === "length",
    usage,
    thought,
  };
}

const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Some models encode their arguments twice. */
function decodeArguments(input: unknown): unknown {
  const decoded = typeof input === "string" ? parseJson(input) : undefined;
  return decoded === undefined ? input : decodeArguments(decoded);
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
