import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";

/** Only files named so are ever pruned. */
const RECENT = "recent-";
const BASELINE = "baseline-";
/** Old lines are deleted a file at a time, so each file gets this share of the limit. */
const FILE_SHARE = 0.1;

/** A folder of JSON Lines: recent ones within a limit of bytes, and those of baselines, which stay until replaced. */
export class RecordingFiles {
  private current?: { file: string; bytes: number };

  constructor(
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {}

  append(line: string): void {
    const bytes = Buffer.byteLength(line) + 1;
    if (bytes > this.maxBytes) return;
    const maxFileBytes = this.maxBytes * FILE_SHARE;
    if (!this.current || this.current.bytes + bytes > maxFileBytes) {
      this.prune(this.maxBytes - Math.max(maxFileBytes, bytes));
      const time = new Date().toISOString().replaceAll(":", "");
      this.current = { file: `${RECENT}${time}-${randomUUID().slice(0, 8)}.jsonl`, bytes: 0 };
    }
    this.current.bytes += bytes;
    fs.appendFileSync(this.preparePath(this.current.file), `${line}\n`);
  }

  /** Replaces what a baseline had under this name. */
  pin(name: string, lines: readonly string[]): void {
    const file = this.preparePath(`${BASELINE}${name}.jsonl`);
    writeFileAtomic.sync(file, lines.map((line) => `${line}\n`).join(""));
  }

  /** Line by line, since a file that nothing prunes may be longer than any string. */
  *lines(): Generator<{ line: string; isPinned: boolean }> {
    for (const name of this.names()) {
      const bytes = ignoreMissing(() => fs.readFileSync(join(this.folder, name))) ?? Buffer.of();
      for (let start = 0; start < bytes.length; ) {
        const end = bytes.indexOf("\n", start) + 1 || bytes.length;
        yield { line: bytes.toString("utf8", start, end), isPinned: name.startsWith(BASELINE) };
        start = end;
      }
    }
  }

  private names = (): string[] =>
    (ignoreMissing(() => fs.readdirSync(this.folder)) ?? []).filter((name) => name.endsWith(".jsonl")).sort();

  private preparePath(name: string): string {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(join(this.folder, ".gitignore"), "*\n");
    return join(this.folder, name);
  }

  private prune(maxBytes: number): void {
    let bytes = 0;
    for (const name of this.names().toReversed()) {
      if (!name.startsWith(RECENT)) continue;
      const file = join(this.folder, name);
      bytes += ignoreMissing(() => fs.statSync(file).size) ?? 0;
      if (bytes > maxBytes) fs.rmSync(file, { force: true });
    }
  }
}

/** Another process may be recording, and pruning, too. */
function ignoreMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    return undefined;
  }
}
