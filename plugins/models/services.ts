import type { JSONSchema7, ModelMessage } from "ai";
import type { Attempt, Prompt, Site, TapContext, Usage } from "forge-agent";
import type { z } from "zod";
import type { Alias } from "./catalog.js";
import type { Checkup } from "./checkup.js";
import type { Costs, ModelCall } from "./costs.js";
import type { Recordings } from "./recordings.js";
import type { Roles } from "./roles.js";

declare module "forge-agent" {
  interface Services {
    roles: Roles;
    models: Models;
    costs: Costs;
    tools: Tools;
    recordings: Recordings;
    /** Answers for the roles where no model is set. Its prompt is complete; it records its own usage. */
    "stand-in": {
      ask(question: { role: string; prompt: string; commit?: string }, context: ModelContext): Promise<string>;
    };
  }
}

/** A tap's context. `epic` names the epic whose budget pays. */
export type ModelContext = TapContext & { epic?: string };

export interface Question {
  role: string;
  /** Text, or what the `prompt` hook is to render. The role's own prompt is sent once either way. */
  prompt: string | Partial<Prompt>;
  temperature?: number;
  /** The commit that a stand-in may read. */
  commit?: string;
}

export const REASONING_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type ReasoningEffort = (typeof REASONING_EFFORTS)[number];

/** One request to a model. */
export interface Turn {
  role: string;
  system: string;
  messages: ModelMessage[];
  tools?: { name: string; description: string; schema: JSONSchema7 }[];
  /** These four default to the role's. */
  alias?: Alias;
  temperature?: number;
  maxTokens?: number;
  reasoningEffort?: ReasoningEffort | "auto";
  json?: boolean;
  onText?(text: string): void;
}

export interface Reply {
  text: string;
  /** `input` is as the model wrote it: nothing has checked it. */
  calls: { id: string; name: string; input: unknown }[];
  /** The reply as the next request must hold it. */
  message: ModelMessage;
  /** It was cut off at `max_tokens`. */
  truncated: boolean;
  /** Set where the model or the provider's filter refused: the reason, if it gave one. `text` and `calls` are then empty. */
  refusal?: string;
  usage: Usage;
}

/**
 * Calls throw `Unavailable` where the provider is down, and `EpicStopped` for a bad key or a spent budget.
 * Let both pass: the kernel knows what they mean.
 */
export interface Models {
  /** Whether `ask` has anyone to ask: a model, or a stand-in. */
  available(): boolean;
  /** The model behind an alias, if one is set. */
  model(alias?: Alias): { id: string; contextWindow: number } | undefined;
  /** Throws a `UsageError` that says what to set, where the alias has no model or the model no key. */
  require(alias?: Alias): { id: string; contextWindow: number };
  /** As `require`, after asking a server that truncates silently for its true window. Call it before sizing a prompt. */
  prepare(alias: Alias, context: ModelContext): Promise<{ id: string; contextWindow: number }>;
  /** Each model that is set, once. */
  configuredIds(): string[];
  /** Makes one small real conversation with a model, or embeds one word. It is paid for like any other. */
  check(id: string, context: ModelContext): Promise<Checkup>;
  /** Resolves to undefined where no answer fitted the schema, even on being asked again. */
  ask<Value>(question: Question & { schema: z.ZodType<Value> }, context: ModelContext): Promise<Value | undefined>;
  ask(question: Question, context: ModelContext): Promise<string>;
  reply(turn: Turn, context: ModelContext): Promise<Reply>;
  /** One vector a text, from the `embedding` model. */
  embed(texts: string[], context: ModelContext): Promise<number[][]>;

  /** Journals what an outside agent used. Without `usd`, Forge prices it. An `estimate` is outside the budget. */
  record(call: z.input<typeof ModelCall>, context: ModelContext): Usage;
  /** Throws `EpicStopped` where the run's or the epic's budget is spent. */
  checkBudget(epic?: string): void;
  /** False where `record` would have to use the fallback rate. */
  hasPrice(model: string): boolean;
  /** The dollars left in the tighter of the two budgets, where either is set. */
  budgetLeft(epic?: string): number | undefined;
  /** Waits, off the clock, for any pause and for `rate_limits`, and checks the budget. Call it before an agent starts. */
  admit(context: ModelContext): Promise<void>;
  /** Holds every worker and role until a usage limit resets. Resolves then; the wait is off the clock. */
  pauseUntil(time: Date, reason: string, context: ModelContext): Promise<void>;
}

/** A tool that the built-in agent offers its model. What `run` throws is told to the model. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** A zod schema, which checks each call, or a JSON Schema, which doesn't. */
  input: z.ZodType<Input> | JSONSchema7;
  /** It changes nothing, so a read-only role may have it. */
  readOnly?: boolean;
  run(input: Input): Promise<string>;
}

/** The conversation that tools are wanted for. `signal` aborts when it ends. */
export interface ToolScope extends ModelContext {
  role: string;
  site: Site;
  attempt?: Attempt;
}

export interface Tools {
  /** `source` is called as each conversation starts. */
  add(source: (scope: ToolScope) => Tool[] | Promise<Tool[]>): void;
  for(scope: ToolScope): Promise<Tool[]>;
}
