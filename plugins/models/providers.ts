import type { EmbeddingModel, JSONValue, wrapLanguageModel } from "ai";
import { UsageError } from "forge-agent";
import { messageOf } from "#kernel";
import type { ReasoningEffort } from "#shared";
import type { Endpoint, Protocol } from "./endpoints.js";
import type { Quirks } from "./quirks.js";
import type { Fetch } from "./watch-responses.js";

type Options = Record<string, Record<string, JSONValue>>;

/** What differs between the protocols. */
export interface Provider {
  chat: ReturnType<typeof wrapLanguageModel>;
  embedding(): EmbeddingModel;
  /** The provider's options for one request. With no effort, the model thinks as it does by default. */
  options(effort?: ReasoningEffort): Options;
  /** Put on a message, it has the provider cache the prompt up to there. The others cache unasked. */
  cacheMark?: Options;
  /** The Responses API makes each optional argument of a tool required, unless it is told not to. */
  strictTools?: false;
}

type Connect = (endpoint: Endpoint, fetch: Fetch, quirks: Quirks) => Promise<Provider>;

const CLAUDE_CACHE_MARK = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** Claude's scale starts at `low`. */
const claudeEffort = (effort: ReasoningEffort) => (effort === "minimal" || effort === "none" ? "low" : effort);

function claudeOptions(effort?: ReasoningEffort): Options {
  if (!effort) return {};
  // The SDK picks the least thinking there is for a model that can't turn it off.
  const thinking = { type: effort === "none" ? "disabled" : "adaptive" };
  return { anthropic: { thinking, effort: claudeEffort(effort) } };
}

function geminiOptions(effort?: ReasoningEffort): Options {
  if (!effort) return {};
  const thinkingLevel = effort === "none" ? "minimal" : effort === "max" ? "xhigh" : effort;
  // Its thoughts are the only sign of life while Gemini thinks.
  return { google: { thinkingConfig: { thinkingLevel, includeThoughts: true } } };
}

/** Nothing is stored with the provider, so reasoning travels encrypted in the history. */
const responsesOptions = (reasoningEffort?: ReasoningEffort) => ({
  store: false,
  ...(reasoningEffort && { reasoningEffort }),
});

/** Each package loads when a model first needs it. An empty key keeps an SDK from looking for one by itself. */
const PROTOCOLS: Record<Protocol, Connect> = {
  async openai({ url = "", key, model }, fetch, quirks) {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    const client = createOpenAICompatible({
      // The SDK stores a tool call's thought signature under this name, and sends it back only from `google`.
      name: "google",
      baseURL: url,
      apiKey: key,
      fetch,
      includeUsage: true,
      transformRequestBody: (body) => quirks.chatBody(body),
    });
    return {
      chat: client.chatModel(model),
      embedding: () => client.embeddingModel(model),
      options: (reasoningEffort): Options => (reasoningEffort ? { openaiCompatible: { reasoningEffort } } : {}),
    };
  },

  async "openai-responses"({ url, key = "", model }, fetch) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    const client = createOpenAI({ baseURL: url, apiKey: key, fetch });
    return {
      chat: client.responses(model),
      embedding: () => client.embeddingModel(model),
      options: (effort) => ({ openai: responsesOptions(effort) }),
      strictTools: false,
    };
  },

  async azure({ url = "", key, model }, fetch) {
    const { createAzure } = await import("@ai-sdk/azure");
    // The portal shows a resource's endpoint with no path.
    const baseURL = new URL(url).pathname === "/" ? new URL("/openai/v1", url).href : url;
    const client = createAzure({ baseURL, apiKey: key, fetch });
    return {
      chat: client.responses(model),
      embedding: () => client.embeddingModel(model),
      // A deployment's name needn't show that its model reasons.
      options: (effort) => ({ azure: { ...responsesOptions(effort), ...(effort && { forceReasoning: true }) } }),
      strictTools: false,
    };
  },

  async anthropic({ url, key = "", model }, fetch) {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    const client = createAnthropic({ baseURL: url, apiKey: key, fetch });
    return {
      chat: client(model),
      embedding: () => client.embeddingModel(model),
      options: claudeOptions,
      cacheMark: CLAUDE_CACHE_MARK,
    };
  },

  async openrouter({ url, key = "", model }, fetch) {
    const { createOpenRouter } = await import("@openrouter/ai-sdk-provider");
    const client = createOpenRouter({ baseURL: url, apiKey: key, fetch, compatibility: "strict" });
    return {
      chat: client.chat(model),
      embedding: () => client.textEmbeddingModel(model),
      options: (effort): Options => (effort ? { openrouter: { reasoning: { effort } } } : {}),
      cacheMark: model.startsWith("anthropic/") ? CLAUDE_CACHE_MARK : undefined,
    };
  },

  async google({ url, key = "", model }, fetch) {
    const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
    const client = createGoogleGenerativeAI({ baseURL: url, apiKey: key, fetch });
    return { chat: client(model), embedding: () => client.embeddingModel(model), options: geminiOptions };
  },

  async vertex({ url, key, model, project, region, googleCredentialsFile }, fetch) {
    const googleAuthOptions = { keyFilename: googleCredentialsFile, projectId: project };
    const settings = { baseURL: url, project, location: region, googleAuthOptions, fetch };
    if (model.startsWith("claude")) {
      const client = (await import("@ai-sdk/google-vertex/anthropic")).createVertexAnthropic(settings);
      return {
        chat: client(model),
        embedding: () => client.embeddingModel(model),
        options: claudeOptions,
        cacheMark: CLAUDE_CACHE_MARK,
      };
    }
    const client = (await import("@ai-sdk/google-vertex")).createVertex({ ...settings, apiKey: key });
    return { chat: client(model), embedding: () => client.embeddingModel(model), options: geminiOptions };
  },

  async bedrock({ url, key, model, region, profile, aws }, fetch) {
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    const credentialProvider = key ? undefined : profile ? await fromProfile(profile) : aws && (async () => aws);
    const client = createAmazonBedrock({ baseURL: url, apiKey: key, region, credentialProvider, fetch });
    const isClaude = model.includes("anthropic.");
    return {
      chat: client(model),
      embedding: () => client.embeddingModel(model),
      options(effort): Options {
        if (!effort || !(isClaude || model.includes("openai."))) return {};
        const thinks = isClaude && effort !== "none" && { type: "adaptive" };
        return { bedrock: { reasoningConfig: { ...thinks, maxReasoningEffort: claudeEffort(effort) } } };
      },
      // Bedrock refuses a cache point for a model that has no cache.
      cacheMark: isClaude ? { bedrock: { cachePoint: { type: "default" } } } : undefined,
    };
  },
};

/** Only the named profile is tried, never the default chain, which ends at the instance metadata service. */
async function fromProfile(profile: string) {
  const resolve = (await import("@aws-sdk/credential-providers")).fromIni({ profile });
  let credentials = await resolve().catch((error: unknown) => {
    throw new UsageError(
      `The AWS profile "${profile}" gave no credentials: ${messageOf(error)} Log in, or name another.`,
    );
  });
  return async () => {
    if (credentials.expiration && credentials.expiration.getTime() < Date.now() + 60_000) credentials = await resolve();
    return credentials;
  };
}

export const connect: Connect = (endpoint, fetch, quirks) =>
  PROTOCOLS[quirks.needsResponsesApi ? "openai-responses" : endpoint.type](endpoint, fetch, quirks);
