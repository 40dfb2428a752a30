import { messageOf } from "../errors.js";
import { type Change, readChange } from "../git/change.js";
import type { Host } from "../host/host.js";
import type { Attempt, AttemptResult } from "../schema/attempt.js";
import type { Size } from "../schema/epic.js";
import { finding } from "../schema/receipt.js";

export async function measure(host: Pick<Host, "useIfProvided">, change: Change): Promise<Size> {
  const measureChange = await host.useIfProvided("size");
  return measureChange ? measureChange(change) : { lines: 0, files: 0 };
}

/** Measures an attempt against its limits. `size` is absent if it could not be measured. */
export async function checkSize(
  host: Pick<Host, "repository" | "useIfProvided">,
  { base, gates }: Attempt,
  commit: string,
): Promise<Pick<AttemptResult, "size" | "findings">> {
  let size: Size;
  try {
    size = await measure(host, await readChange(host.repository, base, commit));
  } catch (error) {
    return { findings: [finding("size_unmeasured", "unknown", `The diff could not be measured: ${messageOf(error)}`)] };
  }
  const { max_lines, max_files } = gates.size;
  if (size.lines <= max_lines && size.files <= max_files) return { size, findings: [] };
  const message = `The change has ${size.lines} lines of product code in ${size.files} files, and the limit is ${max_lines} lines in ${max_files} files.`;
  const fix = "Remove what the task doesn't need. If it needs all of it, change nothing: Forge then asks a person.";
  return { size, findings: [finding("oversize", "review", message, { check: "size", fix })] };
}
