import type { Repository } from "forge-agent";
import { splitNul } from "#kernel";

/** A path that a commit changed, with its blobs. A blob is absent where the file is. */
export type ChangedFile = { path: string; before?: string; after?: string };

/** The lines that a commit changed, trimmed. Blank lines and lone brackets would match anywhere, so they are left out. */
export type ChangedLines = { added: string[]; removed: string[] };

const instances = new WeakMap<Repository, CommitChanges>();
const blobOrNone = (id = "") => (/^0*$/.test(id) ? undefined : id);

/** Reads what commits changed, many in one call, and keeps it. */
export class CommitChanges {
  private readonly filesByCommit = new Map<string, ChangedFile[]>();
  private readonly linesByCommit = new Map<string, ChangedLines>();

  private constructor(private readonly repository: Repository) {}

  static of(repository: Repository): CommitChanges {
    const changes = instances.get(repository) ?? new CommitChanges(repository);
    instances.set(repository, changes);
    return changes;
  }

  /** Call `readFiles` first. */
  files(commit: string): ChangedFile[] {
    return this.filesByCommit.get(commit) ?? [];
  }

  /** Call `readLines` first. */
  lines(commit: string): ChangedLines {
    return this.linesByCommit.get(commit) ?? { added: [], removed: [] };
  }

  async readFiles(commits: readonly string[]): Promise<void> {
    const unread = commits.filter((commit) => !this.filesByCommit.has(commit));
    const read = new Map(unread.map((commit): [string, ChangedFile[]] => [commit, []]));
    const entries = splitNul(await this.diff([...read.keys()], ["-z"])).values();
    let files: ChangedFile[] | undefined;
    for (const entry of entries) {
      if (!entry.startsWith(":")) {
        files = read.get(entry);
        continue;
      }
      const [, , before, after] = entry.split(" ");
      const path = entries.next().value ?? "";
      // A change of mode alone leaves the blob as it was.
      if (before !== after) files?.push({ path, before: blobOrNone(before), after: blobOrNone(after) });
    }
    for (const [commit, changed] of read) this.filesByCommit.set(commit, changed);
  }

  async readLines(commits: readonly string[]): Promise<void> {
    const unread = commits.filter((commit) => !this.linesByCommit.has(commit));
    const read = new Map(unread.map((commit): [string, ChangedLines] => [commit, { added: [], removed: [] }]));
    // Other marks than + and -, which also start a patch's headers.
    const flags = ["-U0", "--no-ext-diff", "--output-indicator-new=>", "--output-indicator-old=<"];
    let lines: ChangedLines | undefined;
    for (const line of (await this.diff([...read.keys()], flags)).split("\n")) {
      lines = read.get(line) ?? lines;
      if (!/[\p{L}\p{N}]/u.test(line)) continue;
      if (line.startsWith(">")) lines?.added.push(line.slice(1).trim());
      if (line.startsWith("<")) lines?.removed.push(line.slice(1).trim());
    }
    for (const [commit, changed] of read) this.linesByCommit.set(commit, changed);
  }

  private async diff(commits: readonly string[], flags: readonly string[]): Promise<string> {
    if (commits.length === 0) return "";
    const args = ["-c", "core.bigFileThreshold=2m", "diff-tree", "--stdin", "-r", "--no-renames", ...flags];
    return this.repository.git(args, { input: `${commits.join("\n")}\n` });
  }
}
