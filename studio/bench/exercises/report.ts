import { z } from "zod";
import { table } from "../../cli/terminal.js";
import { formatPrice } from "../../eval/budget.js";
import { totalUsd } from "../benchmark.js";

export const Result = z.object({
  id: z.string(),
  language: z.string(),
  agent: z.string(),
  /** `error` is retried by the next run. `skipped` has no tests, and is not retried. */
  status: z.enum(["passed", "failed", "error", "skipped"]),
  reason: z.string().optional(),
  /** The worker's claim, or the epic's outcome. */
  said: z.string().optional(),
  caught: z.number().default(0),
  usd: z.number().nullable(),
  seconds: z.number(),
});
export type Result = z.infer<typeof Result>;

export const isFalseClaim = ({ said, status }: Result): boolean => said === "done" && status === "failed";

function tally(results: Result[]) {
  const count = (wanted: Result["status"]) => results.filter(({ status }) => status === wanted).length;
  const measured = results.filter(({ status }) => status === "passed" || status === "failed");
  const passed = count("passed");
  const sum = (key: "caught" | "seconds") => measured.reduce((total, result) => total + result[key], 0);
  return {
    measured: measured.length,
    passed,
    pass_rate: measured.length > 0 ? passed / measured.length : null,
    false_claims: measured.filter(isFalseClaim).length,
    caught: sum("caught"),
    errors: count("error"),
    skipped: count("skipped"),
    usd: totalUsd(measured.map(({ usd }) => usd)),
    seconds: Math.round(sum("seconds")),
  };
}

export function summarize(results: Result[]) {
  const names = [...new Set(results.map(({ language }) => language))].sort();
  const languages = names.map((name) => [name, tally(results.filter(({ language }) => language === name))] as const);
  return { languages: Object.fromEntries(languages), total: tally(results) };
}

export function formatSummary({ languages, total }: ReturnType<typeof summarize>): string {
  const rows = Object.entries({ ...languages, total }).map(([name, row]) => [
    name,
    `${row.passed}/${row.measured}`,
    row.pass_rate === null ? "-" : `${(row.pass_rate * 100).toFixed(1)}%`,
    ...[row.false_claims, row.caught, row.errors, row.skipped].map(String),
    formatPrice(row.usd),
    `${row.seconds} s`,
  ]);
  return table([
    ["LANGUAGE", "PASSED", "RATE", "FALSE CLAIMS", "CAUGHT", "ERRORS", "SKIPPED", "COST", "TIME"],
    ...rows,
  ]);
}
