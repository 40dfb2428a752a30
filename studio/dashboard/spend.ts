import { counted, type Spend } from "#shared";
import { dollars } from "../format-cost.js";

/** A cost as the page shows it. */
export interface SpendText {
  figure: string;
  /** What the figure holds, and what it leaves out. */
  note: string;
}

/** Describes a cost. `unmetered` counts the attempts whose worker reported none. An unknown cost is never $0.00. */
export function describeSpend(spend: Spend | undefined, unmetered = 0): SpendText {
  if (!spend) return { figure: "unknown", note: "cost tracking is off" };
  const { calls, usd, estimated_usd, unpriced_calls, fallback_calls } = spend;
  const isPartial = unpriced_calls > 0 || unmetered > 0;
  const isSubscriptionOnly = usd === 0 && estimated_usd > 0;
  const notes = [
    calls > 0 && counted(calls, "model call"),
    isSubscriptionOnly && "what a subscription's calls would have cost",
    usd > 0 && estimated_usd > 0 && `and about ${dollars(estimated_usd)} on a subscription`,
    fallback_calls > 0 && `${fallback_calls} at an estimated rate`,
    unpriced_calls > 0 && `${unpriced_calls} with no price`,
    unmetered > 0 && `no cost was reported for ${counted(unmetered, "attempt")}`,
  ];
  const note = notes.filter(Boolean).join(", ") || "no model calls so far";

  if (isSubscriptionOnly) return { figure: `≈ ${dollars(estimated_usd)}`, note };
  if (usd === 0 && isPartial) return { figure: "unknown", note };
  if (calls === 0) return { figure: "none", note };
  if (fallback_calls > 0) return { figure: `≈ ${dollars(usd)}`, note };
  return { figure: isPartial ? `≥ ${dollars(usd)}` : dollars(usd), note };
}
