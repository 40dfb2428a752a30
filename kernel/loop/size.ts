import picomatch from "picomatch";
import type { Change } from "../git/change.js";
import { MAX_TEXT_BYTES } from "../git/tree.js";
import type { Host } from "../host/host.js";
import type { SizeBudget } from "../schema/epic.js";

const TIGHTER = 0.7;
const FEWEST_LINES = 40;

export const tighten = ({ max_lines, max_files }: SizeBudget): SizeBudget => ({
  max_lines: Math.max(Math.min(FEWEST_LINES, max_lines), Math.round(max_lines * TIGHTER)),
  max_files,
});

/** Lock files and generated files don't count. A moved file counts once, and a binary file has no lines. */
export function measure(host: Host, { files, head }: Change): { lines: number; files: number } {
  const isGenerated = picomatch(host.config.project.generated.filter(Boolean), { dot: true });
  const home = host.project.home.slice(host.project.root.length + 1);
  const left = new Set(files.map(({ movedFrom }) => movedFrom));
  const counted = files.filter(
    ({ path }) =>
      !left.has(path) &&
      host.roleOf(path) !== "lock" &&
      !isGenerated(path) &&
      !(home && isGenerated(path.slice(home.length + 1))),
  );
  const isBinary = ({ before, after, path }: (typeof files)[number]) =>
    before === null &&
    after === null &&
    host.roleOf(path) !== "code" &&
    (host.roleOf(path) === "other" || (head.size(path) ?? 0) <= MAX_TEXT_BYTES);
  return { lines: counted.reduce((sum, file) => sum + (isBinary(file) ? 0 : file.churn), 0), files: counted.length };
}
