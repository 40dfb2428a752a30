import type { ReasoningEffort } from "#shared";
import type { Protocol } from "./endpoints.js";

/** The settings of a request that a model may not take. */
export interface Sampling {
  maxTokens?: number;
  temperature?: number;
  reasoningEffort?: ReasoningEffort;
}

/** What to try if an effort is refused. The three in the middle are common to all scales, so none follows them. */
const NEXT_EFFORT: Partial<Record<ReasoningEffort, ReasoningEffort>> = {
  none: "low",
  minimal: "low",
  xhigh: "high",
  max: "high",
};
const OUTPUT_LIMIT = /max(imum)?[ _]?((output|completion|new)[ _]?)?tokens/i;
/** A smaller number in an error is no model's output limit. */
const MIN_OUTPUT_LIMIT = 1000;

/**
 * What one model's server has refused, so that later requests leave it out. No table of models could stay current,
 * and a refused request is free.
 */
export class Quirks {
  needsResponsesApi = false;
  outputLimit = Infinity;
  private needsMaxCompletionTokens = false;
  private refusesReasoningContent = false;
  private refusesTemperature = false;
  private readonly refusedEfforts = new Set<ReasoningEffort>();

  constructor(private readonly protocol: Protocol) {}

  /** The nearest settings that the server is not known to refuse. */
  allowed({ maxTokens, temperature, reasoningEffort }: Sampling): Sampling {
    let effort = reasoningEffort;
    while (effort && this.refusedEfforts.has(effort)) effort = NEXT_EFFORT[effort];
    return {
      maxTokens: maxTokens && Math.min(maxTokens, this.outputLimit),
      temperature: this.refusesTemperature ? undefined : temperature,
      reasoningEffort: effort,
    };
  }

  /** A chat completions request, as this server takes it. */
  chatBody({ max_tokens, messages, ...body }: Record<string, unknown>): Record<string, unknown> {
    const withoutReasoning = (message: object) => ({ ...message, reasoning_content: undefined });
    return {
      ...body,
      messages: this.refusesReasoningContent ? (messages as object[]).map(withoutReasoning) : messages,
      [this.needsMaxCompletionTokens ? "max_completion_tokens" : "max_tokens"]: max_tokens,
    };
  }

  /** Reads the server's reason for refusing a request. Returns what will change, or undefined if nothing can. */
  learn(reason: string, sent: Sampling): string | undefined {
    if (this.protocol === "openai") {
      if (/v1\/responses|responses api/i.test(reason)) {
        this.needsResponsesApi = true;
        return "through the Responses API";
      }
      if (/use\W+max_completion_tokens/i.test(reason)) {
        this.needsMaxCompletionTokens = true;
        return "with max_completion_tokens";
      }
      // Other servers require this field, and say so with the same name.
      if (/reasoning_content/.test(reason) && !/must be passed|missing|required/i.test(reason)) {
        this.refusesReasoningContent = true;
        return "without its earlier reasoning";
      }
    }
    const limit = sent.maxTokens && OUTPUT_LIMIT.test(reason) && limitIn(reason, sent.maxTokens);
    if (limit) {
      this.outputLimit = Math.min(this.outputLimit, limit);
      return `for at most ${limit} tokens`;
    }
    if (sent.temperature !== undefined && /temperature/i.test(reason)) {
      this.refusesTemperature = true;
      return "with no temperature";
    }
    if (sent.reasoningEffort && /reasoning|think|effort|output_config|encrypted content/i.test(reason)) {
      this.refusedEfforts.add(sent.reasoningEffort);
      return `without the reasoning effort "${sent.reasoningEffort}"`;
    }
    return undefined;
  }
}

/** The largest number in the reason that is below what was asked for. With none, half of that. */
function limitIn(reason: string, asked: number): number | undefined {
  const numbers = (reason.match(/(?<![\w-])\d+(,\d{3})*(?![\w-])/g) ?? []).map((text) => +text.replaceAll(",", ""));
  const below = numbers.filter((number) => number < asked && number >= MIN_OUTPUT_LIMIT);
  // Google names the first number that is too high.
  if (below.length > 0) return Math.max(...below) - (reason.includes("(exclusive)") ? 1 : 0);
  const half = Math.floor(asked / 2);
  return half >= MIN_OUTPUT_LIMIT ? half : undefined;
}
