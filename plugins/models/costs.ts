import type { Forge, JournalEvent } from "forge-agent";
import type { Costs } from "forge-agent/api";
import { z } from "zod";
import type { ViewDefinition } from "#kernel";
import type { Spend } from "#shared";

const tokens = z.number().nonnegative().default(0);

export const ModelCall = z
  .object({
    role: z.string(),
    model: z.string(),
    /** Includes the two cache counts. */
    input_tokens: tokens,
    output_tokens: tokens,
    cache_read_tokens: tokens,
    cache_write_tokens: tokens,
    /** Null for a subscription's model that has no known price. */
    usd: z.number().nonnegative().nullish(),
    /** The model has no known price, so the dollars are at the fallback rate. They count toward the budget. */
    fallback_rate: z.boolean().optional(),
    /** A subscription paid, so the dollars are what an API would have charged. */
    estimate: z.boolean().default(false),
    ms: z.number().optional(),
  })
  .describe("A model answered: its tokens and its dollars.");
export type ModelCall = z.infer<typeof ModelCall>;

const NO_SPEND: Spend = {
  calls: 0,
  input_tokens: 0,
  output_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  usd: 0,
  estimated_usd: 0,
  unpriced_calls: 0,
  fallback_calls: 0,
};

export const DIMENSIONS = ["epic", "role", "model", "hour"] as const;

const keyPrefix = (epic?: string) => (epic === undefined ? "all:" : `of:${epic}:`);

const SPEND_VIEW: ViewDefinition<Spend> = {
  name: "spend",
  version: 2,
  keys({ type, epic, role, model, time }) {
    if (type !== "model_call") return [];
    const rows = ["total", `role:${role}`, `model:${model}`, `hour:${time.slice(0, 13)}`];
    const everywhere = rows.map((row) => keyPrefix() + row);
    return epic
      ? [...everywhere, `${keyPrefix()}epic:${epic}`, ...rows.map((row) => keyPrefix(epic) + row)]
      : everywhere;
  },
  reduce(spend = NO_SPEND, event) {
    const call = event as JournalEvent & ModelCall;
    return {
      calls: spend.calls + 1,
      input_tokens: spend.input_tokens + call.input_tokens,
      output_tokens: spend.output_tokens + call.output_tokens,
      cache_read_tokens: spend.cache_read_tokens + call.cache_read_tokens,
      cache_write_tokens: spend.cache_write_tokens + call.cache_write_tokens,
      usd: spend.usd + billed(call),
      estimated_usd: spend.estimated_usd + (call.estimate ? (call.usd ?? 0) : 0),
      unpriced_calls: spend.unpriced_calls + (typeof call.usd === "number" ? 0 : 1),
      fallback_calls: spend.fallback_calls + (call.fallback_rate ? 1 : 0),
    };
  },
};

const CHARGED_VIEW: ViewDefinition<number> = {
  name: "charged",
  version: 1,
  keys: ({ type, epic }) => (epic && ["model_call", "epic_requeued", "epic_rejected"].includes(type) ? [epic] : []),
  reduce: (usd = 0, event) =>
    event.type === "model_call" ? usd + billed(event as JournalEvent & ModelCall) : undefined,
};

const billed = ({ usd, estimate }: ModelCall): number => (estimate ? 0 : (usd ?? 0));

export function createCosts(forge: Pick<Forge, "view">): Costs {
  const spend = forge.view(SPEND_VIEW);
  const charged = forge.view(CHARGED_VIEW);
  return {
    total: (epic) => spend.get(`${keyPrefix(epic)}total`) ?? NO_SPEND,
    by(dimension, epic) {
      const prefix = `${keyPrefix(epic)}${dimension}:`;
      return Object.fromEntries(spend.entries(prefix).map(([key, row]) => [key.slice(prefix.length), row]));
    },
    charged: (epic) => charged.get(epic) ?? 0,
  };
}
