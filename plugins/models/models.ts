import { anySignal, createQueue, type Forge, messageOf, type Usage, UsageError } from "forge-agent";
import type { z } from "zod";
import { ask } from "./ask.js";
import { Budget } from "./budget.js";
import { type Alias, type Catalog, MODELS_FILE, modelOf, priceOf, readCatalog } from "./catalog.js";
import { type Costs, ModelCall } from "./costs.js";
import { type Endpoint, endpointOf, STALL_SECONDS } from "./endpoints.js";
import { ContextOverflow, classify, Stalled } from "./failures.js";
import { connect, type Provider } from "./providers.js";
import type { ModelContext, Models, Question, Reply, Turn } from "./services.js";
import { PROVIDERS, RATE_LIMITS, RECORD_LLM } from "./settings.js";
import { estimateTokens } from "./shorten.js";
import { Throttle } from "./throttle.js";

const RETRIES = 4;
const FIRST_BACKOFF_MS = 500;
const EMBEDDING_BATCH = 64;
/** Stalls are slow to show, and must not use up the worker's own deadline. */
const MOST_SILENT_SECONDS = 2 * STALL_SECONDS;

/** The one way to a model: every call is admitted by the budget and the rate limits, retried, priced and journaled. */
export class ModelGateway implements Models {
  private readonly catalog: Catalog;
  private readonly budget: Budget;
  private readonly throttle: Throttle;
  private readonly inFlight: ReturnType<typeof createQueue>;
  private readonly providers = new Map<string, Provider>();
  private readonly unpriced = new Set<string>();

  constructor(
    private readonly forge: Forge,
    costs: Costs,
  ) {
    const limits = forge.setting(RATE_LIMITS);
    this.catalog = readCatalog(forge);
    this.budget = new Budget(forge, costs);
    this.throttle = new Throttle(limits);
    this.inFlight = createQueue(limits.max_concurrent ?? Infinity);
  }

  /** Every model that is named must be reachable as configured, before any work depends on it. */
  async startRun(): Promise<void> {
    for (const alias of ["primary", "secondary", "reasoning", "embedding"] as const) {
      const endpoint = this.catalog[alias] ? this.endpoint(this.catalog[alias]) : undefined;
      if (endpoint?.profile) await this.provider(endpoint);
    }
    this.budget.startRun();
  }

  available = () => this.model() !== undefined || this.forge.has("stand-in");
  model = (alias: Alias = "primary") => modelOf(this.catalog, alias);
  checkBudget = (epic?: string) => this.budget.check(epic);
  ask = ((question: Question, context: ModelContext) => ask(this.forge, this, question, context)) as Models["ask"];

  require(alias: Alias = "primary") {
    const model = this.model(alias);
    if (!model)
      throw new UsageError(
        alias === "embedding"
          ? `No embedding model is set. Set \`embedding\` in ${MODELS_FILE} to provider/model.`
          : `No model is set. Set FORGE_MODEL, or \`primary\` in ${MODELS_FILE}, to provider/model: anthropic/NAME with ANTHROPIC_API_KEY, or openai/NAME with OPENAI_API_KEY and, for a server of your own, OPENAI_URL. Or set worker_runtime to an agent that you have.`,
      );
    this.endpoint(model.id);
    return model;
  }

  async admit({ signal, epic }: ModelContext): Promise<void> {
    await this.throttle.take(0, signal);
    this.budget.check(epic);
  }

  async pauseUntil(time: Date, reason: string, { signal, emit }: ModelContext): Promise<void> {
    const until = time.toISOString();
    this.throttle.pause(time.getTime());
    emit({ type: "usage_limit_pause", until, notice: `${reason.replace(/\.$/, "")}. Forge waits until ${until}.` });
    await this.throttle.unpaused(signal);
  }

  record(given: z.input<typeof ModelCall>, { emit }: ModelContext): Usage {
    const call = ModelCall.parse(given);
    const { model, input_tokens, output_tokens } = call;
    const usd = call.usd ?? priceOf(call, this.catalog.rates[model]);
    const isNews = usd === null && !call.estimate && !this.unpriced.has(model);
    if (isNews) this.unpriced.add(model);
    const notice = `${model} has no rate in ${MODELS_FILE}, so its cost is unknown and no budget can limit it.`;
    emit({ type: "model_call", ...call, usd, ...(isNews && { notice }) });
    return { input_tokens, output_tokens, usd };
  }

  async reply(turn: Turn, context: ModelContext): Promise<Reply> {
    const role = (await this.forge.use("roles")).get(turn.role);
    const { id, contextWindow } = this.require(turn.alias ?? role.model);
    const { streamReply } = await import("./stream.js");
    const wanted = turn.maxTokens ?? role.max_tokens;
    const maxTokens = wanted && Math.min(wanted, Math.floor(contextWindow / 4));
    const request = { ...turn, temperature: turn.temperature ?? role.temperature, maxTokens };
    const sent = estimateTokens([turn.system, turn.messages, turn.tools]);
    const answered = await this.call(id, sent, context, async (provider, endpoint) => {
      const started = Date.now();
      const { usage, ...reply } = await streamReply(provider, endpoint, request, context.signal);
      const call = {
        role: turn.role,
        model: id,
        // A server that reports no usage must not get past the budget.
        input_tokens: usage.inputTokens ?? sent,
        output_tokens: usage.outputTokens ?? estimateTokens(reply.message.content),
        cache_read_tokens: usage.inputTokenDetails.cacheReadTokens,
        cache_write_tokens: usage.inputTokenDetails.cacheWriteTokens,
        // OpenRouter says what it charged.
        usd: typeof usage.raw?.cost === "number" ? usage.raw.cost : undefined,
        ms: Date.now() - started,
      };
      return { ...reply, usage: this.record(call, context) };
    });
    if (this.forge.setting(RECORD_LLM))
      // A reply that is paid for isn't lost for want of a recording.
      await (await this.forge.use("recordings")).add(turn, id, answered, context.epic).catch((error: unknown) => {
        const notice = `A call was not recorded: ${messageOf(error)}. Mend that, or turn ${RECORD_LLM.key} off.`;
        context.emit({ type: "recording_failed", notice });
      });
    return answered;
  }

  async embed(texts: string[], context: ModelContext): Promise<number[][]> {
    const { id } = this.require("embedding");
    const { embedMany } = await import("ai");
    const vectors: number[][] = [];
    for (let start = 0; start < texts.length; start += EMBEDDING_BATCH) {
      const values = texts.slice(start, start + EMBEDDING_BATCH);
      const sent = estimateTokens(values);
      const { embeddings } = await this.call(id, sent, context, async (provider, { stall_seconds }) => {
        const stall = AbortSignal.timeout(Math.ceil(stall_seconds * 1000));
        const abortSignal = anySignal(context.signal, stall);
        const request = { model: provider.embedding(), values, maxRetries: 0, abortSignal };
        const { embeddings, usage } = await embedMany(request).catch((error: unknown) => {
          throw stall.aborted ? new Stalled(`it was silent for ${stall_seconds} s`) : error;
        });
        const call = { role: "embedding", model: id, input_tokens: usage.tokens || sent };
        return { embeddings, usage: this.record(call, context) };
      });
      vectors.push(...embeddings);
    }
    return vectors;
  }

  private endpoint = (id: string) => endpointOf(id, this.forge.setting(PROVIDERS), this.forge.env);

  private async provider(endpoint: Endpoint): Promise<Provider> {
    const provider = this.providers.get(endpoint.id) ?? (await connect(endpoint));
    this.providers.set(endpoint.id, provider);
    return provider;
  }

  private async call<Result extends { usage: Usage }>(
    id: string,
    tokens: number,
    { signal, emit, epic }: ModelContext,
    request: (provider: Provider, endpoint: Endpoint) => Promise<Result>,
  ): Promise<Result> {
    const endpoint = this.endpoint(id);
    const provider = await this.provider(endpoint);
    return this.inFlight(async () => {
      for (let retries = 0, stalls = 0; ; retries++) {
        const taken = await this.throttle.take(tokens, signal);
        this.budget.check(epic);
        try {
          const result = await request(provider, endpoint);
          taken.tokens = result.usage.input_tokens + result.usage.output_tokens;
          return result;
        } catch (thrown) {
          signal.throwIfAborted();
          const { error, transient, waitMs } = classify(thrown, endpoint);
          if (error instanceof ContextOverflow && error.window) this.catalog.context_windows[id] = error.window;
          if (thrown instanceof Stalled) stalls++;
          const isTooSilent = stalls > 1 && stalls * endpoint.stall_seconds >= MOST_SILENT_SECONDS;
          if (!transient || isTooSilent || retries >= (endpoint.max_retries ?? RETRIES)) throw error;
          const ms = Math.round(waitMs ?? FIRST_BACKOFF_MS * 2 ** retries * (1 + Math.random() / 2));
          emit({
            type: "model_retry",
            model: id,
            ms,
            notice: `${error.message} Trying again in ${Math.ceil(ms / 1000)} s.`,
          });
          // What holds for one worker holds for all.
          this.throttle.pause(Date.now() + ms);
        }
      }
    });
  }
}
