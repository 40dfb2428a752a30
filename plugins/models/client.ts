import type { Environment, Usage } from "forge-agent";
import {
  ContextOverflow,
  estimateTokens,
  type ModelContext,
  type ModelReply,
  type ModelRequest,
} from "forge-agent/api";
import type { z } from "zod";
import { anySignal } from "#kernel";
import { CHARACTERS_PER_TOKEN, createFetch } from "#shared";
import type { ModelCall } from "./costs.js";
import type { Endpoint } from "./endpoints.js";
import { ContentFiltered, classify, type Failure, ReplyStalled } from "./failures.js";
import { fetchOllamaWindow, truncatedTo } from "./ollama.js";
import { isHosted } from "./prices.js";
import { connect, type Provider } from "./providers.js";
import { Quirks, type Sampling } from "./quirks.js";
import { Retries } from "./retry.js";
import type { Request, Streamed } from "./stream.js";
import { bindThinking, withoutBoundThinking } from "./thinking.js";
import { type Fetch, watchable } from "./watch-responses.js";

/** Shares of the context window: for a reply at first, and for a prompt if the server truncates silently. */
const REPLY_SHARE = 0.25;
const PROMPT_SHARE = 0.9;
/** The most that any current model writes in one reply. */
const MAX_OUTPUT_TOKENS = 128_000;
/** Ollama's own advice for coding agents. */
const RECOMMENDED_WINDOW = 64_000;
const MAX_PROBES = 3;
const STALE_THINKING = /bound to a different conversation|invalid\W+signature\W+in\W+thinking/i;

/** The rate limits and the budget, which all models share. */
export interface RequestLimiter {
  /** Runs one request once the rate limits and the budget allow it. */
  send<Result extends { usage: Usage }>(
    tokens: number,
    context: ModelContext,
    request: () => Promise<Result>,
  ): Promise<Result>;
  /** Pauses every request for this long. */
  pause(ms: number): void;
  record(call: z.input<typeof ModelCall>, context: ModelContext): Usage;
}

/** A request that failed, as opposed to one that the limiter stopped. */
class RequestFailed extends Error {}

/** The client for one model. It adapts each request to what the server accepts, and retries when that can help. */
export class ModelClient {
  private readonly quirks: Quirks;
  private readonly mayBeOllama: boolean;
  private readonly providers = new Map<boolean, Provider>();
  private fetch?: Fetch;
  private probed?: Promise<void>;
  private failedProbes = 0;
  private truncatesSilently = false;
  private hasAnswered = false;

  constructor(
    readonly endpoint: Endpoint,
    /** Lowered when the server reports its real size. */
    public contextWindow: number,
    private readonly limiter: RequestLimiter,
    private readonly env: Environment,
  ) {
    this.quirks = new Quirks(endpoint.type);
    this.mayBeOllama = endpoint.type === "openai" && !isHosted(endpoint.url);
  }

  /** Throws a `UsageError` if a profile gives no credentials. */
  async provider(): Promise<Provider> {
    const { needsResponsesApi } = this.quirks;
    const provider = this.providers.get(needsResponsesApi) ?? (await connect(this.endpoint, this.http(), this.quirks));
    this.providers.set(needsResponsesApi, provider);
    return provider;
  }

  /** Asks a server that would truncate silently for its true context window, once. */
  async probe(context: ModelContext): Promise<void> {
    if (!this.mayBeOllama) return;
    const fetch = this.http();
    this.probed ??= fetchOllamaWindow(this.endpoint, fetch, context.signal).then(
      (window) => void (window && this.truncatesAt(window, context)),
      // The request that follows reports a server that is down. A later one asks again.
      () => {
        if (++this.failedProbes < MAX_PROBES) this.probed = undefined;
      },
    );
    await this.probed;
  }

  /** Returns the reply, and the usage of each request that it took. */
  async reply(turn: Request, context: ModelContext): Promise<Omit<ModelReply, "usage"> & { usages: Usage[] }> {
    await this.probe(context);
    const { id } = this.endpoint;
    const { refused } = await import("./stream.js");
    const bound = bindThinking(id, turn);
    const promptTokens = estimatePrompt(turn);
    if (this.truncatesSilently && promptTokens > this.contextWindow * PROMPT_SHARE)
      throw new ContextOverflow(`The prompt is too long for ${id}.`, this.contextWindow);

    const retries = new Retries(this.endpoint, this.hasAnswered);
    const changes = new Set<string>();
    const usages: Usage[] = [];
    let { messages } = bound;
    let raisedLimit: number | undefined;
    for (;;) {
      const firstLimit = turn.maxTokens && Math.min(turn.maxTokens, Math.floor(this.contextWindow * REPLY_SHARE));
      const sampling = this.quirks.allowed({ ...turn, maxTokens: raisedLimit ?? firstLimit });
      const outcome = await this.attempt(promptTokens, context, (provider) =>
        this.request(provider, { ...turn, ...sampling, messages }, promptTokens, context),
      );
      if ("error" in outcome) {
        if (outcome.error instanceof ContentFiltered) return { ...refused(outcome.error.message), usages };
        const isStale = STALE_THINKING.test(outcome.rejection ?? "");
        if (isStale) messages = messages.map(withoutBoundThinking);
        const change = isStale ? "without its earlier thinking" : this.adapt(outcome, sampling, promptTokens);
        if (outcome.error instanceof ContextOverflow) raisedLimit = undefined;
        if (change && !changes.has(change)) {
          changes.add(change);
          context.emit({ type: "model_adapted", model: id, change });
        } else this.backOff(outcome, retries, context);
        continue;
      }

      const { usage, thought, cutAt, ...reply } = outcome;
      usages.push(usage);
      if (cutAt) {
        this.truncatesAt(cutAt, context);
        throw new ContextOverflow(`The prompt is too long for ${id}, which read only a part of it.`, cutAt);
      }
      const ranOutThinking = reply.truncated && (thought || (!reply.text.trim() && reply.calls.length === 0));
      raisedLimit = ranOutThinking
        ? this.raiseOutputLimit(sampling.maxTokens ?? usage.output_tokens, promptTokens)
        : undefined;
      if (!raisedLimit) return { ...reply, message: bound.stamp(reply.message), usages };
      context.emit({ type: "model_adapted", model: id, change: `for up to ${raisedLimit} tokens` });
    }
  }

  async embed(values: string[], context: ModelContext): Promise<{ embeddings: number[][]; usage: Usage }> {
    const { embedMany } = await import("ai");
    const { id, stall_seconds } = this.endpoint;
    const tokens = estimateTokens(values);
    const retries = new Retries(this.endpoint, this.hasAnswered);
    for (;;) {
      const outcome = await this.attempt(tokens, context, async (provider) => {
        const stall = AbortSignal.timeout(Math.ceil(stall_seconds * 1000));
        const abortSignal = anySignal(context.signal, stall);
        const request = { model: provider.embedding(), values, maxRetries: 0, abortSignal };
        const { embeddings, usage } = await embedMany(request).catch((error: unknown) => {
          throw stall.aborted ? new ReplyStalled(`it was silent for ${stall_seconds} s`) : error;
        });
        const call = { role: "embedding", model: id, input_tokens: usage.tokens || tokens };
        return { embeddings, usage: this.limiter.record(call, context) };
      });
      if (!("error" in outcome)) return outcome;
      this.backOff(outcome, retries, context);
    }
  }

  private truncatesAt(window: number, { emit }: ModelContext): void {
    const { id } = this.endpoint;
    this.truncatesSilently = true;
    this.contextWindow = Math.min(this.contextWindow, window);
    const notice = `The server gives ${id} a context window of only ${window} tokens. Start Ollama with OLLAMA_CONTEXT_LENGTH=${RECOMMENDED_WINDOW} or more.`;
    if (window < RECOMMENDED_WINDOW) emit({ type: "model_adapted", model: id, notice });
  }

  private http(): Fetch {
    this.fetch ??= watchable(createFetch(this.env));
    return this.fetch;
  }

  /** One try. A spent budget and an interruption are thrown; the provider's failure is returned. */
  private async attempt<Result extends { usage: Usage }>(
    tokens: number,
    context: ModelContext,
    request: (provider: Provider) => Promise<Result>,
  ): Promise<Result | Failure> {
    const provider = await this.provider();
    try {
      const result = await this.limiter.send(tokens, context, () =>
        request(provider).catch((cause: unknown) => Promise.reject(new RequestFailed("", { cause }))),
      );
      this.hasAnswered = true;
      return result;
    } catch (error) {
      context.signal.throwIfAborted();
      if (!(error instanceof RequestFailed)) throw error;
      return classify(error.cause, this.endpoint);
    }
  }

  private async request(provider: Provider, turn: Request, promptTokens: number, context: ModelContext) {
    const { streamReply } = await import("./stream.js");
    const started = Date.now();
    const received = { characters: 0, hasBegun: false };
    const record = (reported?: Streamed["usage"]) => {
      const call = {
        role: turn.role,
        model: this.endpoint.id,
        // A server that reports no usage must not get past the budget.
        input_tokens: reported?.inputTokens || promptTokens,
        output_tokens:
          (reported?.inputTokens ? reported.outputTokens : undefined) ??
          Math.ceil(received.characters / CHARACTERS_PER_TOKEN),
        cache_read_tokens: reported?.inputTokenDetails.cacheReadTokens,
        cache_write_tokens: reported?.inputTokenDetails.cacheWriteTokens,
        usd: chargedBy(this.endpoint, reported?.raw),
        ms: Date.now() - started,
      };
      return this.limiter.record(call, context);
    };
    const streaming = streamReply(provider, this.endpoint, turn, { signal: context.signal, received });
    const reply = await streaming.catch((error: unknown) => {
      // A reply that breaks off is billed too, even in the middle of hidden thinking.
      if (received.hasBegun) record();
      throw error;
    });
    const cutAt = this.mayBeOllama ? truncatedTo(reply.usage, promptTokens) : undefined;
    return { ...reply, usage: record(reply.usage), cutAt };
  }

  /** Learns from a failure. Returns how the next request will differ, or undefined if it won't. */
  private adapt({ error, rejection }: Failure, sent: Sampling, promptTokens: number): string | undefined {
    if (rejection) return this.quirks.learn(rejection, sent);
    if (!(error instanceof ContextOverflow) || !error.window) return undefined;
    this.contextWindow = error.window;
    // Some servers count the output limit against the window, and then name it. The prompt itself may fit.
    const limit = Math.floor(error.window * REPLY_SHARE);
    const mentionsLimit = limit < (sent.maxTokens ?? 0) && error.message.includes(`${sent.maxTokens}`);
    return mentionsLimit && promptTokens + limit <= error.window ? `for at most ${limit} tokens` : undefined;
  }

  /** A higher output limit, if the model and the window have room for one. */
  private raiseOutputLimit(limit: number, promptTokens: number): number | undefined {
    const room = Math.floor(this.contextWindow * PROMPT_SHARE) - promptTokens;
    const raised = Math.min(4 * limit, room, this.quirks.outputLimit, MAX_OUTPUT_TOKENS);
    return raised > limit ? raised : undefined;
  }

  /** Throws if the failure is final. */
  private backOff(failure: Failure, retries: Retries, { emit }: ModelContext): void {
    const ms = retries.delayAfter(failure);
    // The same limit applies to every worker.
    this.limiter.pause(ms);
    const notice = `${failure.error.message} Trying again in ${Math.ceil(ms / 1000)} s.`;
    emit({ type: "model_retry", model: this.endpoint.id, ms, notice });
  }
}

const estimatePrompt = ({ system, messages, tools }: ModelRequest): number => estimateTokens([system, messages, tools]);

/** What the server says that it charged. Only OpenRouter's zero is believed, since gateways say so when they don't know. */
function chargedBy({ type }: Endpoint, usage: Record<string, unknown> = {}): number | undefined {
  const { cost, is_byok, cost_details } = usage;
  if (typeof cost !== "number" || cost < 0) return undefined;
  if (type !== "openrouter") return cost || undefined;
  // With the user's own key for the upstream provider, `cost` is only OpenRouter's fee.
  return cost + (is_byok ? Number(Object(cost_details).upstream_inference_cost) || 0 : 0);
}
