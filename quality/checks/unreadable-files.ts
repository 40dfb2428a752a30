import type { CheckedFile, CheckTools, FindingInput } from "forge-agent";
import { languageOf } from "#syntax";

/** A larger file stays in the history for good, and is seldom meant to. */
const LARGE_FILE_BYTES = 10_000_000;

/** What keeps the other checks, and a reviewer's diff, from showing a file that they should. */
function findProblem(file: CheckedFile, tools: CheckTools): { code: string; message: string } | undefined {
  const { path, size, before, after, role } = file;
  const isOnlyMoved = file.movedFrom !== undefined && file.churn === 0 && after === null && !languageOf(path);
  if (size === undefined || isOnlyMoved) return undefined;
  const megabytes = Math.ceil(size / 1e6);
  if (size > LARGE_FILE_BYTES && role !== "lock")
    return {
      code: "large_file",
      message: `${path} has ${megabytes} MB. Delete it, ignore it or keep it in Git LFS, or have a person approve it.`,
    };
  const mayRun = role === "code" || role === "runner";
  const isSource = languageOf(path) !== undefined || (mayRun && before !== null);
  const unreadable = (why: string) => ({ code: "unreadable_source", message: `${path} ${why}` });
  const holdsNul =
    "holds a NUL byte, so it can't be checked or reviewed. Save it as UTF-8, and write the byte as an escape.";
  if (file.generated || !(isSource || mayRun)) return undefined;
  if (after !== null) return after.includes("\0") ? unreadable(holdsNul) : undefined;
  if (tools.readBytes(path).includes(0)) return isSource ? unreadable(holdsNul) : undefined;
  return unreadable(`has ${megabytes} MB, which is too large to check. Split it, or list it under project.generated.`);
}

export function each(
  file: CheckedFile,
  _options: unknown,
  tools: CheckTools,
): { findings: FindingInput[] } | undefined {
  const problem = findProblem(file, tools);
  return problem && { findings: [{ ...problem, severity: "review", file: file.path }] };
}
