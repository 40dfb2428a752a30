import { isUtf8 } from "node:buffer";
import { hash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { Tool } from "forge-agent/api";
import { z } from "zod";
import { COMPLETION_FILE } from "../../completion-file.js";
import { tool } from "../toolbox.js";
import { confine, confineWrite, type FileScope } from "./confine.js";
import { replaceExactly, withOriginalFormat } from "./edit.js";
import { checkSyntax, type Run } from "./syntax.js";

const MAX_FILE_BYTES = 20_000_000;
const MAX_LINE_LENGTH = 2000;

const textOf = (bytes: Buffer) => new TextDecoder().decode(bytes);
const hashOf = (bytes: Buffer) => hash("sha256", bytes);

/** A file's content as the model last knew it. */
interface KnownFile {
  hash: string;
  /** The lines that it has seen in full, until that is all of them. */
  seen: Set<number> | "all";
}

/** Each call checks its path and uses it in one synchronous step. */
export function fileTools(site: FileScope, limit: number, run: Run): Tool[] {
  const known = new Map<string, KnownFile>();
  const change = (path: string, make: (before: Buffer | undefined, seen?: KnownFile["seen"]) => Buffer) => {
    const real = confineWrite(site, path);
    const before = load(real, path);
    // A worker must always be able to withdraw its claim.
    const needsNoRead = !before || real === join(fs.realpathSync.native(site.root), COMPLETION_FILE);
    const last = known.get(real);
    if (!needsNoRead && !last) throw new Error(`${path} exists. Read it with read_file before you change it.`);
    const isUnchanged = before && last?.hash === hashOf(before);
    const seenIfUnchanged = isUnchanged ? last.seen : undefined;
    const seen = needsNoRead ? "all" : seenIfUnchanged;
    const after = make(before, seen);
    save(real, after);
    if (seen) known.set(real, { hash: hashOf(after), seen: seen === "all" ? seen : new Set() });
    return checkSyntax(real, before && textOf(before), textOf(after), run);
  };
  return [
    tool({
      name: "read_file",
      description: "Read a text file. Each line comes after its number and a tab.",
      input: z.object({
        path: z.string(),
        offset: z.coerce.number().optional().describe("First line, from 1"),
        limit: z.coerce.number().optional().describe("Number of lines"),
      }),
      readOnly: true,
      async run({ path, offset = 1, limit: count }) {
        const real = confine(site, path);
        const bytes = load(real, path);
        if (!bytes) throw new Error(`There is no file ${path}.`);
        if (bytes.subarray(0, 8000).includes(0)) throw new Error(`${path} is not UTF-8 text. Use bash on it.`);
        const { page, whole, total } = paginate(
          textOf(bytes),
          Math.max(1, Math.floor(offset)),
          count && count > 0 ? count : Infinity,
          limit,
        );
        const last = known.get(real);
        const hash = hashOf(bytes);
        const earlier = last?.hash === hash ? last.seen : [];
        const seen = earlier === "all" ? earlier : new Set([...earlier, ...whole]);
        known.set(real, { hash, seen: seen !== "all" && seen.size < total ? seen : "all" });
        return page;
      },
    }),
    tool({
      name: "write_file",
      description: "Create a file, or replace one that you have read.",
      input: z.object({ path: z.string(), content: z.string() }),
      async run({ path, content }) {
        const warning = await change(path, (before, seen) => {
          if (!seen) throw new Error(`${path} has changed since you read it. Read it again.`);
          if (seen !== "all")
            throw new Error(`You have read only a part of ${path}, and the rest would be lost. Use edit_file.`);
          // The model saw a replacement character for each invalid byte, and would write that back.
          if (before && !isUtf8(before)) throw new Error(`${path} is not UTF-8. Use edit_file, which keeps its bytes.`);
          return before ? withOriginalFormat(before, content) : Buffer.from(content);
        });
        return `Wrote ${path}.${warning}`;
      },
    }),
    tool({
      name: "edit_file",
      description: "Replace exact text in a file that you have read. old_string must be unique, unless replace_all.",
      input: z.object({
        path: z.string(),
        old_string: z.string().min(1),
        new_string: z.string(),
        replace_all: z.boolean().optional(),
      }),
      async run({ path, ...edit }) {
        let replacements = 0;
        const warning = await change(path, (before) => {
          if (!before) throw new Error(`There is no file ${path}. Create it with write_file.`);
          const { bytes, count } = replaceExactly(before, edit);
          replacements = count;
          return bytes;
        });
        return `Edited ${path}${replacements > 1 ? ` in ${replacements} places` : ""}.${warning}`;
      },
    }),
  ];
}

function load(real: string, path: string): Buffer | undefined {
  if (!fs.existsSync(real)) return undefined;
  // Opening a named pipe must not block, and a link put there since the check must not be followed.
  const file = fs.openSync(real, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    const stats = fs.fstatSync(file);
    if (!stats.isFile()) throw new Error(`${path} is ${stats.isDirectory() ? "a folder" : "not a plain file"}.`);
    if (stats.size > MAX_FILE_BYTES) throw new Error(`${path} is too large for this tool. Use bash on it.`);
    return fs.readFileSync(file);
  } finally {
    fs.closeSync(file);
  }
}

/**
 * Writes atomically, so that a full disk or a kill loses nothing. The agent's commands can create links in this folder, so
 * the temp file must be new and its name random. write-file-atomic would follow a link.
 */
function save(real: string, bytes: Buffer): void {
  const mode = fs.statSync(real, { throwIfNoEntry: false })?.mode;
  if (mode !== undefined) fs.accessSync(real, fs.constants.W_OK);
  fs.mkdirSync(dirname(real), { recursive: true });
  const draft = join(dirname(real), `.forge-${randomUUID()}`);
  try {
    fs.writeFileSync(draft, bytes, { flag: "wx" });
    if (mode !== undefined) fs.chmodSync(draft, mode);
    fs.renameSync(draft, real);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** `whole` numbers the lines that the page shows uncut, of the file's `total`. */
function paginate(text: string, first: number, count: number, characters: number) {
  const whole: number[] = [];
  if (!text) return { page: "(empty file)", whole, total: 0 };
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  if (first > lines.length) throw new Error(`The file has only ${lines.length} lines.`);
  let page = "";
  let next = first;
  for (const line of lines.slice(first - 1, first - 1 + count)) {
    const more = line.length - MAX_LINE_LENGTH;
    const shown =
      more > 0 ? `${line.slice(0, MAX_LINE_LENGTH)}[… ${more} more characters: use bash to see them]` : line;
    if (page && page.length + shown.length > characters) break;
    if (more <= 0) whole.push(next);
    page += `${next++}\t${shown}\n`;
  }
  if (next <= lines.length) page += `[Lines ${first}-${next - 1} of ${lines.length}. Read on with offset ${next}.]`;
  return { page, whole, total: lines.length };
}
