import type { JSONSchema7, ModelMessage } from "ai";
import { type Prompt, type TapContext, Unavailable, type Usage } from "forge-agent";
import type { z } from "zod";

/**
 * The `models` service. Calls throw `Unavailable` if the provider is down, and `EpicStopped` for a bad key or a spent
 * budget. Don't catch these: the kernel handles them.
 */
export interface Models {
  /** Whether `ask` can be used: a model is configured, or a plugin provides `fallback-model`. */
  available(): boolean;
  /** The model behind an alias, if one is configured. The default alias is `primary`. */
  model(alias?: ModelAlias): { id: string; contextWindow: number } | undefined;
  /** Like `model`, but throws a `UsageError` if the alias has no model or the model has no key. */
  require(alias?: ModelAlias): { id: string; contextWindow: number };
  /** Like `require`, but first asks a local server for its real context window. Call it before sizing a prompt. */
  prepare(alias: ModelAlias, context: ModelContext): Promise<{ id: string; contextWindow: number }>;
  /** The id of each configured model, without duplicates. */
  configuredIds(): string[];
  /** Tests a model with one small real conversation, or one embedding. These calls cost money like any other. */
  check(id: string, context: ModelContext): Promise<ModelCheck>;
  /** Asks a role's model for a value. Resolves to undefined if no answer fits the schema, even after a retry. */
  ask<Value>(question: Question & { schema: z.ZodType<Value> }, context: ModelContext): Promise<Value | undefined>;
  /** Asks a role's model for text. */
  ask(question: Question, context: ModelContext): Promise<string>;
  /** Sends one request as given. Throws `ContextOverflow` if it is too long for the model. */
  reply(request: ModelRequest, context: ModelContext): Promise<ModelReply>;
  /** Resolves to one vector for each text, from the `embedding` model. */
  embed(texts: string[], context: ModelContext): Promise<number[][]>;

  /** Journals a call that an external agent made. */
  record(call: ReportedCall, context: ModelContext): Usage;
  /** Throws `EpicStopped` if the run's or the epic's budget is spent. */
  checkBudget(epic?: string): void;
  /** False if `record` would have to use the fallback rate for this model. */
  hasPrice(model: string): boolean;
  /** The dollars left in the run's or the epic's budget, whichever is less. */
  budgetLeft(epic?: string): number | undefined;
  /** Waits for any pause and for `rate_limits`, then checks the budget. Call it before an external agent starts. */
  admit(context: ModelContext): Promise<void>;
  /** Pauses every worker and role until a usage limit resets, and resolves then. Deadlines don't count the wait. */
  pauseUntil(time: Date, reason: string, context: ModelContext): Promise<void>;
}

/** A name for a model in studio/models.yaml. */
export type ModelAlias = "primary" | "secondary" | "reasoning" | "embedding";

/** A tap's context. `epic` names the epic whose budget pays for the call. */
export type ModelContext = TapContext & { epic?: string };

/** The argument of `models.ask`. */
export interface Question {
  /** Selects the system prompt and the model. Any name will do: an unknown role uses `primary`. */
  role: string;
  /** Text, or the input for the `prompt` hook. The role's own prompt is sent once either way. */
  prompt: string | Partial<Prompt>;
  temperature?: number;
  /** The commit whose files the role may read. */
  commit?: string;
  /** No worker may read the answer, so it stays out of events, which logs and the dashboard show. */
  confidential?: boolean;
}

/** The values of `reasoning_effort`, from least to most. */
export const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

/** How much a model thinks before it answers. */
export type ReasoningEffort = (typeof REASONING_EFFORTS)[number];

/** One request to a model. `alias`, `temperature`, `maxTokens` and `reasoningEffort` default to the role's. */
export interface ModelRequest {
  role: string;
  system: string;
  messages: ModelMessage[];
  tools?: { name: string; description: string; schema: JSONSchema7 }[];
  alias?: ModelAlias;
  temperature?: number;
  maxTokens?: number;
  reasoningEffort?: ReasoningEffort | "auto";
  /** Has the server enforce a JSON reply. */
  json?: boolean;
  /** Called with each piece of text as it arrives. */
  onText?(text: string): void;
}

/** A model's reply to one request. */
export interface ModelReply {
  text: string;
  /** Its tool calls. `input` has not been validated. */
  calls: { id: string; name: string; input: unknown }[];
  /** The reply in the form to append to the next request's `messages`. */
  message: ModelMessage;
  /** Whether it was cut off at `max_tokens`. */
  truncated: boolean;
  /** Set if the model or the provider's filter refused, to the reason if one was given. `text` and `calls` are then empty. */
  refusal?: string;
  usage: Usage;
}

/** The result of `models.check`. */
export interface ModelCheck {
  id: string;
  /** Why the model can't be used. */
  fault?: string;
  warnings: string[];
  /** One for each call that was paid for. */
  usages: Usage[];
}

/** The argument of `models.record`: what one call used. */
export interface ReportedCall {
  role: string;
  model: string;
  /** Includes the two cache counts. */
  input_tokens?: number;
  output_tokens?: number;
  cache_read_tokens?: number;
  cache_write_tokens?: number;
  /** If absent, Forge prices the call. */
  usd?: number | null;
  /** True if a subscription paid for the call. It then doesn't count toward the budget. */
  estimate?: boolean;
  ms?: number;
}

/** Thrown when a prompt is too long for the model. `window` is the real context window, if the server reported it. */
export class ContextOverflow extends Error {
  constructor(
    message: string,
    readonly window?: number,
  ) {
    super(message);
  }
}

/** The provider is up, and rejected this one request. Asking again would not help. */
export class RequestRefused extends Unavailable {}
