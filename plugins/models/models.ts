import { EpicStopped, type Forge, type Usage, UsageError } from "forge-agent";
import type { Costs, ModelContext, ModelReply, ModelRequest, Models, Question } from "forge-agent/api";
import type { z } from "zod";
import { createQueue, messageOf, type PluginEvent } from "#kernel";
import { type ModelAlias, type ModelCheck, totalUsage } from "#shared";
import { ask } from "./ask.js";
import { Budget } from "./budget.js";
import { ALIASES, type Catalog, MODELS_FILE, modelIdOf, readCatalog } from "./catalog.js";
import { ModelClient, type RequestLimiter } from "./client.js";
import { ModelCall } from "./costs.js";
import { type Endpoint, resolveEndpoint } from "./endpoints.js";
import { tryConversation } from "./health-check.js";
import { FALLBACK_RATE, findListing, type Listing, priceAt } from "./prices.js";
import { PROVIDERS, RATE_LIMITS, RECORD_LLM, type RoleFields } from "./settings.js";
import { Throttle } from "./throttle.js";

const EMBEDDING_BATCH = 64;
const DEFAULT_CONTEXT_WINDOW = 128_000;

/** The one way to a model: every call is admitted by the budget and the rate limits, priced and journaled. */
export class ModelGateway implements Models {
  private readonly catalog: Catalog;
  private readonly budget: Budget;
  private readonly throttle: Throttle;
  private readonly limiter: RequestLimiter;
  private readonly clients = new Map<string, ModelClient>();
  private readonly listings = new Map<string, Listing | undefined>();
  private readonly warnedOfFallbackRate = new Set<string>();

  constructor(
    private readonly forge: Forge,
    costs: Costs,
  ) {
    const limits = forge.setting(RATE_LIMITS);
    const inFlight = createQueue(limits.max_concurrent ?? Infinity);
    this.catalog = readCatalog(forge);
    this.budget = new Budget(forge, costs);
    this.throttle = new Throttle(limits);
    this.limiter = {
      send: (tokens, { signal, epic }, request) =>
        inFlight(async () => {
          const reservation = await this.throttle.take(tokens, signal);
          this.budget.check(epic);
          const result = await request();
          reservation.tokens = result.usage.input_tokens + result.usage.output_tokens;
          return result;
        }),
      pause: (ms) => this.throttle.pause(Date.now() + ms),
      record: (call, context) => this.record(call, context),
    };
  }

  /** Every model that is named must be reachable as configured, before any work depends on it. */
  async startRun(): Promise<void> {
    for (const id of this.configuredIds()) if (this.endpoint(id).profile) await this.client(id).provider();
    this.budget.startRun();
  }

  available = () => this.catalog.primary !== undefined || this.forge.has("fallback-model");
  checkBudget = (epic?: string) => this.budget.check(epic);
  hasPrice = (model: string) => Boolean(this.catalog.rates[model] ?? this.listing(model));
  budgetLeft = (epic?: string) => this.budget.left(epic);
  ask = ((question: Question, context: ModelContext) => ask(this.forge, this, question, context)) as Models["ask"];

  model(alias: ModelAlias = "primary") {
    const id = modelIdOf(this.catalog, alias);
    return id ? { id, contextWindow: this.clients.get(id)?.contextWindow ?? this.configuredWindow(id) } : undefined;
  }

  require(alias: ModelAlias = "primary") {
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

  async prepare(alias: ModelAlias, context: ModelContext) {
    await this.client(this.require(alias).id).probe(context);
    return this.require(alias);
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
    const rate = this.catalog.rates[model];
    const usd = call.usd ?? (rate ? priceAt(call, rate) : this.listing(model)?.price(call)) ?? null;
    // A subscription is outside the budget, so a guess at its price would serve nothing.
    if (usd !== null || call.estimate) {
      emit({ type: "model_call", ...call, usd });
      return { input_tokens, output_tokens, usd };
    }
    const guess = priceAt(call, FALLBACK_RATE);
    const notice = this.warnedOfFallbackRate.has(model) ? undefined : fallbackNotice(model);
    this.warnedOfFallbackRate.add(model);
    emit({ type: "model_call", ...call, usd: guess, fallback_rate: true, ...(notice && { notice }) });
    return { input_tokens, output_tokens, usd: guess, estimated: true };
  }

  async reply(given: ModelRequest, context: ModelContext): Promise<ModelReply> {
    const role = (await this.forge.use("roles")).get(given.role);
    const { id } = this.require(given.alias ?? role.model);
    // A model's own messages go back as they came: its thinking is signed, and it was shown no secret.
    const messages = given.messages.map((message) =>
      message.role === "assistant" ? message : this.forge.redact(message),
    );
    const request = { ...given, ...samplingOf(role, given), system: this.forge.redact(given.system), messages };
    const { usages, ...rest } = await this.client(id).reply(request, context);
    const reply = { ...rest, usage: totalUsage([{ input_tokens: 0, output_tokens: 0, usd: 0 }, ...usages]) };
    if (this.forge.setting(RECORD_LLM))
      // A reply that is paid for isn't lost for want of a recording.
      await (await this.forge.use("recordings")).add(given, id, reply, context.epic).catch((error: unknown) => {
        const notice = `A call was not recorded: ${messageOf(error)}. Fix that, or turn ${RECORD_LLM.key} off.`;
        context.emit({ type: "recording_failed", notice });
      });
    return reply;
  }

  async embed(texts: string[], context: ModelContext): Promise<number[][]> {
    const client = this.client(this.require("embedding").id);
    const vectors: number[][] = [];
    for (let start = 0; start < texts.length; start += EMBEDDING_BATCH)
      vectors.push(
        ...(await client.embed(this.forge.redact(texts.slice(start, start + EMBEDDING_BATCH)), context)).embeddings,
      );
    return vectors;
  }

  configuredIds = (): string[] => [...new Set(ALIASES.flatMap((alias) => this.catalog[alias] ?? []))];

  async check(id: string, context: ModelContext): Promise<ModelCheck> {
    const result: ModelCheck = { id, warnings: [], usages: [] };
    const warn = (warning?: unknown) => void (typeof warning === "string" && result.warnings.push(warning));
    const emit = (event: PluginEvent) => {
      warn(event.notice);
      context.emit(event);
    };
    const record: RequestLimiter["record"] = (...call) => {
      const usage = this.record(...call);
      result.usages.push(usage);
      return usage;
    };
    try {
      // Someone is waiting for this answer, so a failure is reported and not waited out.
      const endpoint = { ...this.endpoint(id), max_retries: 0 };
      const client = new ModelClient(endpoint, this.configuredWindow(id), { ...this.limiter, record }, this.forge.env);
      const worker = (await this.forge.use("roles")).get("worker");
      if (id === this.catalog.embedding) await client.embed(["Forge"], { ...context, emit });
      else warn(await tryConversation(client, samplingOf(worker), { ...context, emit }));
    } catch (error) {
      context.signal.throwIfAborted();
      result.fault = [messageOf(error), error instanceof EpicStopped && error.stop.advice].filter(Boolean).join(" ");
    }
    if (this.listing(id)?.deprecated) warn("Its provider has deprecated it. Move to a current model.");
    return result;
  }

  private endpoint = (id: string): Endpoint => resolveEndpoint(id, this.forge.setting(PROVIDERS), this.forge.env);

  private client(id: string): ModelClient {
    const client =
      this.clients.get(id) ??
      new ModelClient(this.endpoint(id), this.configuredWindow(id), this.limiter, this.forge.env);
    this.clients.set(id, client);
    return client;
  }

  private configuredWindow = (id: string): number =>
    this.catalog.context_windows[id] ?? this.listing(id)?.contextWindow ?? DEFAULT_CONTEXT_WINDOW;

  private listing(id: string): Listing | undefined {
    if (!this.listings.has(id)) this.listings.set(id, findListing(id, this.tryEndpoint(id)));
    return this.listings.get(id);
  }

  /** Undefined for an external agent's model, which has a price without having an endpoint here. */
  private tryEndpoint(id: string): Endpoint | undefined {
    try {
      return this.endpoint(id);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return undefined;
    }
  }
}

/** The request's own settings, or else the role's. */
function samplingOf(role: RoleFields, given: Partial<ModelRequest> = {}) {
  const effort = given.reasoningEffort ?? role.reasoning_effort;
  return {
    maxTokens: given.maxTokens ?? role.max_tokens,
    temperature: given.temperature ?? role.temperature,
    reasoningEffort: effort === "auto" ? undefined : effort,
  };
}

const fallbackNotice = (model: string): string =>
  `${model} has no known price, so it counts at $${FALLBACK_RATE.input} a million tokens in and $${FALLBACK_RATE.output} out. Give its real rate, or 0 for a local model, under \`rates\` in ${MODELS_FILE}.`;
