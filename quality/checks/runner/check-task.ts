import type { Check, CheckedFile } from "forge-agent";

export interface CheckTask {
  checks: Check[];
  files: CheckedFile[];
  source: { cwd: string; before: string; after: string };
  parser?: string;
  /** Shared memory that holds the index of the running check, so that one that hangs can be named. */
  runningIndex: Int32Array;
  /** If set, the task calls its one check's `conclude` with these. */
  facts?: CheckResult["facts"];
}

export interface CheckResult {
  findings: unknown[];
  facts: { path: string; facts: unknown }[];
  error?: string;
}
