/** What some model calls cost, in the words that the report, the terminal UI and `doctor` share. */
export interface Cost {
  usd: number;
  /** Some of the calls were priced at the fallback rate. */
  estimated?: boolean;
  /** Some of the calls have no price at all. */
  incomplete?: boolean;
}

/** A sum below a cent keeps two digits, so that it never reads as nothing. */
export const dollars = (usd: number): string =>
  `$${usd > 0 && usd < 0.01 ? usd.toLocaleString("en-US", { maximumSignificantDigits: 2 }) : usd.toFixed(2)}`;

export function costText({ usd, estimated, incomplete }: Cost): string {
  if (incomplete && usd === 0) return "unknown";
  const known = estimated ? `about ${dollars(usd)} (estimated)` : dollars(usd);
  return incomplete ? `${known} + unknown` : known;
}
