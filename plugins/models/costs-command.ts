import { existsSync } from "node:fs";
import { type CommandCall, type Forge, UsageError } from "forge-agent";
import type { CostDimension, Spend } from "#shared";
import { MODELS_FILE } from "./catalog.js";
import { DIMENSIONS } from "./costs.js";

export async function showCosts(forge: Forge, { options, print }: CommandCall): Promise<void> {
  const { by, epic } = options as { by?: CostDimension; epic?: string };
  if (by && !DIMENSIONS.includes(by))
    throw new UsageError(`--by can't be "${by}". Choose from: ${DIMENSIONS.join(", ")}.`);
  // Outside a repository there is a journal only if `forge -p` has made one.
  if (!existsSync(forge.stateFolder)) void forge.repository;
  const costs = await forge.use("costs");
  const total = costs.total(epic);
  const groups = (by ? [by] : (["epic", "role", "model"] as const)).map((name) => ({
    name,
    rows: costs.by(name, epic),
  }));
  const data = groups.map(({ name, rows }) => [
    `by_${name}`,
    Object.entries(rows).map(([key, spend]) => ({ [name]: key, ...toJson(spend) })),
  ]);
  const table = groups.flatMap(({ name, rows }) => {
    const body = Object.entries(rows).map(([key, spend]) => cells(key, spend));
    return body.length > 0 ? [[name, "calls", "input", "cached", "output", "cost"], ...body, []] : [];
  });
  const advice =
    total.unpriced_calls + total.fallback_calls > 0
      ? `\nSome models have no known price. Add them to \`rates\` in ${MODELS_FILE}.`
      : "";
  print(
    { total: toJson(total), ...Object.fromEntries(data) },
    total.calls > 0 ? formatTable([...table, cells("total", total)]) + advice : "No model has been called yet.",
  );
}

const isUnpriced = ({ calls, unpriced_calls }: Spend) => calls > 0 && unpriced_calls === calls;
const toJson = (spend: Spend) => ({ ...spend, usd: isUnpriced(spend) ? null : Number(spend.usd.toFixed(8)) });

export const formatDollars = (usd: number): string =>
  `$${usd > 0 && usd < 1 ? usd.toLocaleString("en-US", { minimumSignificantDigits: 2, maximumSignificantDigits: 3 }) : usd.toFixed(2)}`;

function formatCost(spend: Spend): string {
  if (isUnpriced(spend)) return "unknown";
  const unknown = spend.unpriced_calls > 0 ? " + unknown" : "";
  const estimate = spend.estimated_usd > 0 ? ` (about ${formatDollars(spend.estimated_usd)} on a subscription)` : "";
  const billed = spend.fallback_calls > 0 ? `about ${formatDollars(spend.usd)} (estimated)` : formatDollars(spend.usd);
  return billed + unknown + estimate;
}

const cells = (name: string, spend: Spend): string[] => [
  name,
  ...[spend.calls, spend.input_tokens, spend.cache_read_tokens, spend.output_tokens].map((n) =>
    n.toLocaleString("en-US"),
  ),
  formatCost(spend),
];

function formatTable(rows: string[][]): string {
  const widths = [0, 1, 2, 3, 4].map((at) => Math.max(...rows.map((row) => row[at]?.length ?? 0)));
  const pad = (cell: string, at: number) => (at === 0 ? cell.padEnd(widths[at] ?? 0) : cell.padStart(widths[at] ?? 0));
  return rows.map((row) => row.map(pad).join("  ")).join("\n");
}
