import type { EmbeddingModel, JSONValue, wrapLanguageModel } from "ai";
import { messageOf, UsageError } from "forge-agent";
import { type Endpoint, OPENAI_URL } from "./endpoints.js";
import type { ReasoningEffort } from "./services.js";

type Options = Record<string, Record<string, JSONValue>>;

/** What differs between the protocols. */
export interface Provider {
  chat: ReturnType<typeof wrapLanguageModel>;
  embedding(): EmbeddingModel;
  /** Put on a message, it has the provider cache the prompt up to there. OpenAI's servers cache unasked. */
  cacheMark?: Options;
  reasoning(effort: Exclude<ReasoningEffort, "none">): Options;
  /** For the effort `none`, where leaving it unsaid is not the same. */
  noReasoning?: Options;
}

/** Claude's scale starts at `low`. */
const claudeEffort = (effort: ReasoningEffort) => (effort === "minimal" ? "low" : effort);

/** OpenRouter reads a cache mark from a message's text, and the SDK puts it on the message. */
const withMarkOnText = ({ cache_control, ...message }: Record<string, unknown>) =>
  cache_control && typeof message.content === "string"
    ? { ...message, content: [{ type: "text", text: message.content, cache_control }] }
    : message;

const PROTOCOLS = {
  async openai({ url = OPENAI_URL, key, model, provider }: Endpoint): Promise<Provider> {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const client = createOpenAICompatible({
      name: "openaiCompatible",
      baseURL: url,
      apiKey: key,
      includeUsage: true,
      // OpenAI's own reasoning models refuse the older name, which is the one that other servers know.
      transformRequestBody: ({ max_tokens, ...body }) => ({
        ...body,
        messages: body.messages.map(withMarkOnText),
        [url === OPENAI_URL ? "max_completion_tokens" : "max_tokens"]: max_tokens,
      }),
    });
    const reasoning = (reasoningEffort: ReasoningEffort) => ({ openaiCompatible: { reasoningEffort } });
    const isClaude = provider === "openrouter" && model.startsWith("anthropic/");
    return {
      chat: client.chatModel(model),
      embedding: () => client.embeddingModel(model),
      cacheMark: isClaude ? { openaiCompatible: { cache_control: { type: "ephemeral" } } } : undefined,
      reasoning,
      noReasoning: reasoning("none"),
    };
  },

  async anthropic({ url, key = "", model }: Endpoint): Promise<Provider> {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    const client = createAnthropic({ baseURL: url, apiKey: key });
    return {
      chat: client(model),
      embedding: () => client.embeddingModel(model),
      cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } },
      reasoning: (effort) => ({ anthropic: { thinking: { type: "adaptive" }, effort: claudeEffort(effort) } }),
    };
  },

  async bedrock({ url, key, model, region, profile, aws }: Endpoint): Promise<Provider> {
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    const credentialProvider = key ? undefined : profile ? await fromProfile(profile) : aws && (async () => aws);
    const client = createAmazonBedrock({ baseURL: url, apiKey: key, region, credentialProvider });
    return {
      chat: client(model),
      embedding: () => client.embeddingModel(model),
      // Bedrock refuses a cache point for a model that has no cache.
      cacheMark: model.includes("anthropic.") ? { bedrock: { cachePoint: { type: "default" } } } : undefined,
      reasoning: (effort) => ({
        bedrock: { reasoningConfig: { type: "adaptive", maxReasoningEffort: claudeEffort(effort) } },
      }),
    };
  },
};

/** Only the named profile is tried, never the default chain, which ends at the instance metadata service. */
async function fromProfile(profile: string) {
  const resolve = (await import("@aws-sdk/credential-providers")).fromIni({ profile });
  let held = await resolve().catch((error: unknown) => {
    throw new UsageError(
      `The AWS profile "${profile}" gave no credentials: ${messageOf(error)} Log in, or name another.`,
    );
  });
  return async () => {
    if (held.expiration && held.expiration.getTime() < Date.now() + 60_000) held = await resolve();
    return held;
  };
}

export const connect = (endpoint: Endpoint): Promise<Provider> => PROTOCOLS[endpoint.type ?? "openai"](endpoint);
