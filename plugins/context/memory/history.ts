import type { Repository } from "forge-agent";
import { splitNul } from "#kernel";
import type { PastChange } from "#shared";

const MAX_FILES = 40;
const MAX_SUMMARY_LENGTH = 300;

/** The newest commits up to `tip`, merges aside. With `touching`, those that changed one of these paths, with all their files. */
export async function readHistory(
  repository: Repository,
  tip: string,
  maxCount: number,
  touching: readonly string[] = [],
): Promise<PastChange[]> {
  const options = [
    "-z",
    "--no-merges",
    "--no-renames",
    "--no-show-signature",
    "--no-ext-diff",
    "--no-textconv",
    "--numstat",
  ];
  const limits = [`--max-count=${maxCount}`, ...(touching.length > 0 ? ["--full-diff"] : []), tip, "--", ...touching];
  const log = await repository.git(["--literal-pathspecs", "log", ...options, "--format=commit %H%n%s%n%b", ...limits]);
  const changes: PastChange[] = [];
  for (const field of splitNul(log)) {
    const change = changes.at(-1);
    if (field.startsWith("commit ")) {
      const [commit = "", title = "", ...body] = field.slice("commit ".length).split("\n");
      changes.push({ commit, title, summary: body.join(" ").trim().slice(0, MAX_SUMMARY_LENGTH), files: [], lines: 0 });
    } else if (change) {
      const [added, deleted, ...path] = field.split("\t");
      if (path.length > 0 && change.files.length < MAX_FILES) change.files.push(path.join("\t"));
      change.lines += (Number(added) || 0) + (Number(deleted) || 0);
    }
  }
  return changes.filter(({ files }) => files.length > 0);
}
