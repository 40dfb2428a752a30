import type { Check } from "../contracts/check.js";
import { type Change, MAX_CHANGE_BYTES } from "../git/change.js";
import type { Host } from "../host/host.js";
import { type Finding, finding, type NotChecked } from "../schema/receipt.js";
import { findLeaks } from "./secret-leaks.js";

/** Has the checks run on a change. The search for known secrets stays here, since only the kernel has their values. */
export async function runStaticChecks(
  host: Pick<Host, "redactor" | "use">,
  checks: readonly Check[],
  change: Change,
  signal: AbortSignal,
): Promise<{ findings: Finding[]; notChecked: NotChecked[] }> {
  if (change.oversized) return { findings: [refuseOversized(change.oversized)], notChecked: [] };
  const run = await host.use("proof-checks");
  const { findings, notChecked } = await run(checks, change, signal);
  return { findings: [...findings, ...findLeaks(change.files, host.redactor)], notChecked };
}

function refuseOversized({ path, size }: NonNullable<Change["oversized"]>): Finding {
  const limit = `the limit of ${MAX_CHANGE_BYTES / 1e6} MB`;
  const message =
    size > MAX_CHANGE_BYTES
      ? `${path} has ${Math.ceil(size / 1e6)} MB, which is over ${limit}. Delete it, ignore it, or keep it in Git LFS.`
      : `The new files together are over ${limit}. The largest is ${path}. Delete or ignore those that are build output.`;
  return finding("file_too_large", "fail", message, { check: "size", file: path });
}
