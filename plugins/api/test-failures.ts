import type { TestResult } from "forge-agent";
import { readError } from "#kernel";
import { counted } from "./plain-text.js";

const ERRORS_LISTED = 3;

/** Says how many tests fail, and lists their most frequent errors. */
export function describeFailures(failed: readonly TestResult[]): { count: string; errors: string } {
  const files = failed.filter(({ cause }) => cause === "load").length;
  const tests = failed.length - files;
  const counts = new Map<string, number>();
  for (const error of failed.map(readError)) counts.set(error, (counts.get(error) ?? 0) + 1);
  const frequent = [...counts].sort((a, b) => b[1] - a[1]).slice(0, ERRORS_LISTED);
  return {
    count: [tests > 0 && counted(tests, "test"), files > 0 && counted(files, "whole test file")]
      .filter(Boolean)
      .join(" and "),
    errors: frequent.map(([error, count]) => `${count} × ${error || "no message"}`).join("\n"),
  };
}
