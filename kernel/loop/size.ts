import { messageOf } from "../errors.js";
import { type Change, readChange } from "../git/change.js";
import { MAX_TEXT_BYTES } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { finding } from "../proof/trial.js";
import type { Attempt, AttemptResult } from "../schema/attempt.js";
import type { SizeBudget } from "../schema/epic.js";

const TIGHTER = 0.7;
const FEWEST_LINES = 40;

export const tighten = ({ max_lines, max_files }: SizeBudget): SizeBudget => ({
  max_lines: Math.max(Math.min(FEWEST_LINES, max_lines), Math.round(max_lines * TIGHTER)),
  max_files,
});

export async function judgeSize(
  host: Host,
  { base, gates }: Attempt,
  commit: string,
): Promise<Pick<AttemptResult, "size" | "findings">> {
  const size = await readChange(host.repository, base, commit).then((change) => measure(host, change), messageOf);
  if (typeof size === "string")
    return { findings: [finding("size_unmeasured", "unknown", `The diff could not be measured: ${size}`)] };
  const { max_lines, max_files } = gates.size;
  if (size.lines <= max_lines && size.files <= max_files) return { size, findings: [] };
  const message = `The diff has ${size.lines} lines in ${size.files} files, and the limit is ${max_lines} lines in ${max_files} files. Make it smaller.`;
  return { size, findings: [finding("oversize", "fail", message, { check: "size" })] };
}

/** Lock files and generated files don't count. A moved file counts once, and a binary file has no lines. */
function measure(host: Host, { files, head }: Change): { lines: number; files: number } {
  const left = new Set(files.map(({ movedFrom }) => movedFrom));
  const counted = files.filter(({ path }) => !left.has(path) && !host.isGenerated(path));
  const isBinary = ({ before, after, path }: (typeof files)[number]) =>
    before === null &&
    after === null &&
    host.roleOf(path) !== "code" &&
    (host.roleOf(path) === "other" || (head.size(path) ?? 0) <= MAX_TEXT_BYTES);
  return { lines: counted.reduce((sum, file) => sum + (isBinary(file) ? 0 : file.churn), 0), files: counted.length };
}
