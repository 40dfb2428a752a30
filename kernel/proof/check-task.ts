import type { Check, CheckedFile } from "../contracts/check.js";

export interface CheckTask {
  checks: Check[];
  files: CheckedFile[];
  source: { cwd: string; before: string; after: string };
  parser?: string;
  /** Holds the index of the check at work, so that one that hangs can be named. */
  runningIndex: Int32Array;
  /** Set to have the one check conclude. */
  facts?: CheckResult["facts"];
}

export interface CheckResult {
  findings: unknown[];
  facts: { path: string; facts: unknown }[];
  error?: string;
}
