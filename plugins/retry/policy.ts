import type { AttemptRecord, RetryPolicy } from "#kernel";

/** A merge conflict isn't the worker's fault, so this many cost no attempt. */
const FREE_CONFLICTS = 3;
/** Work that fails only a linter is nearly right, so this many such rounds cost no attempt. */
const FREE_LINT_ROUNDS = 2;
const LINT_CODES = ["lint", "types", "format"];

const TIGHTENING_FACTOR = 0.7;
const MIN_TARGET_LINES = 40;

function failsOnlyLint({ verdict, result }: AttemptRecord): boolean {
  const failures = result.findings.filter(({ severity }) => severity === "fail");
  return verdict === "fail" && failures.every(({ code }) => LINT_CODES.includes(code));
}

export const retryPolicy: RetryPolicy = {
  countFreeAttempts({ tried, conflicts }) {
    const lintRounds = new Set(tried.filter(failsOnlyLint).map(({ attempt }) => attempt.number));
    return Math.min(conflicts, FREE_CONFLICTS) + Math.min(lintRounds.size, FREE_LINT_ROUNDS);
  },

  tightenBudget({ max_lines, max_files }, splits) {
    const floor = Math.min(MIN_TARGET_LINES, max_lines);
    return { max_lines: Math.max(floor, Math.round(max_lines * TIGHTENING_FACTOR ** splits)), max_files };
  },
};
