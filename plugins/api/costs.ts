import type { Usage } from "forge-agent";

/** The `costs` service. It reads the journal, so it covers every run. */
export interface Costs {
  /** What one epic has cost, or the whole project. */
  total(epic?: string): Spend;
  /** The same, grouped. Hours are UTC, as in `2030-01-31T09`. */
  by(dimension: CostDimension, epic?: string): Record<string, Spend>;
  /** The dollars that count toward an epic's budget: those spent since it was last requeued or rejected. */
  charged(epic: string): number;
}

/** What costs can be grouped by. */
export type CostDimension = "epic" | "role" | "model" | "hour";

/** The sum of some model calls. */
export interface Spend {
  calls: number;
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  /** The dollars of the calls that have a price. */
  usd: number;
  /** What the calls that a subscription paid for would have cost through an API. */
  estimated_usd: number;
  /** Calls with no price. If there are any, `usd` is only a lower bound. */
  unpriced_calls: number;
  /** Calls priced at the fallback rate. If there are any, `usd` is an estimate. */
  fallback_calls: number;
}

/** Adds up the usage of several calls. `usd` is null if any call's is, or if there are no calls. */
export function totalUsage(calls: readonly Usage[]): Usage {
  const sum = (amount: (call: Usage) => number) => calls.reduce((total, call) => total + amount(call), 0);
  const isPriced = calls.length > 0 && calls.every(({ usd }) => usd !== null);
  return {
    input_tokens: sum((call) => call.input_tokens),
    output_tokens: sum((call) => call.output_tokens),
    usd: isPriced ? sum((call) => call.usd ?? 0) : null,
    ...(calls.some(({ estimated }) => estimated) && { estimated: true }),
  };
}
