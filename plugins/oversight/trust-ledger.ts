import type { TrustRecord } from "forge-agent/api";
import type { ViewDefinition } from "#kernel";
import type { TrustTier } from "#shared";

const TIERS = ["probation", "watched", "trusted"] as const;

export const keyOf = ({ worker, model }: { worker?: unknown; model?: unknown }): string =>
  [worker, model].filter(Boolean).join(" ");

/** One row for each worker and model. Only a landed change counts for it. */
export const LEDGER: ViewDefinition<TrustRecord> = {
  name: "trust",
  version: 1,
  keys: ({ type, worker, model }) =>
    type === "completion_mismatch" || type === "trust_earned" ? [keyOf({ worker, model })] : [],
  reduce(row, { type, worker, model }) {
    const known = row ?? {
      worker: `${worker}`,
      model: model as string | undefined,
      proven: 0,
      false_claims: 0,
      streak: 0,
    };
    return type === "trust_earned"
      ? { ...known, proven: known.proven + 1, streak: known.streak + 1 }
      : { ...known, false_claims: known.false_claims + 1, streak: 0 };
  },
};

/** A worker starts at the top, so that a new user's first change merges. One false claim puts it at the bottom. */
export const tierOf = (record: TrustRecord | undefined, changesPerTier: number): TrustTier =>
  (record?.false_claims && TIERS[Math.floor(record.streak / changesPerTier)]) || "trusted";
