/** The cost of some model calls, as `report`, `doctor` and the terminal UI show it. */
export interface Cost {
  usd: number;
  /** Some of the calls were priced at the fallback rate. */
  estimated?: boolean;
  /** Some of the calls have no price at all. */
  incomplete?: boolean;
}

/** An amount below a cent keeps two significant digits, so that it never shows as $0.00. */
export const dollars = (usd: number): string =>
  `$${usd > 0 && usd < 0.01 ? usd.toLocaleString("en-US", { maximumSignificantDigits: 2 }) : usd.toFixed(2)}`;

export function formatCost({ usd, estimated, incomplete }: Cost): string {
  if (incomplete && usd === 0) return "unknown";
  const known = estimated ? `about ${dollars(usd)} (estimated)` : dollars(usd);
  return incomplete ? `${known} + unknown` : known;
}
