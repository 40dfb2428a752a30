import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { UsageError } from "forge-agent";
import { messageOf } from "#kernel";

const MAX_FILE_BYTES = 5_000_000;
/** What the decoder puts for bytes that aren't UTF-8. */
const REPLACEMENT = "\ufffd";

export interface TextFile {
  /** With no byte order mark, and `\n` for every line ending. */
  text: string;
  /** Returns an error that names the file, and the line of an offset in the text. */
  errorAt(offset: number, cause: string): UsageError;
  /** Throws where this stretch of the text held bytes that aren't UTF-8. In a comment they do no harm. */
  requireUtf8(from?: number, to?: number): void;
}

/** Reads a hand-written file. Throws a `UsageError` if it is unreadable, too large or binary. */
export function readTextFile(file: string): TextFile {
  const bytes = readBytes(file);
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  const errorAt = (offset: number, cause: string) =>
    new UsageError(`${file}:${text.slice(0, offset).split("\n").length}: ${cause}`);
  const notUtf8 = (offset: number) => errorAt(offset, "this is not UTF-8 text. Save the file as UTF-8.");
  if (text.includes("\0")) throw notUtf8(text.indexOf("\0"));
  const isValid = isUtf8(bytes);
  const requireUtf8 = (from = 0, to = text.length) => {
    const at = isValid ? -1 : text.slice(from, to).indexOf(REPLACEMENT);
    if (at >= 0) throw notUtf8(from + at);
  };
  return { text, errorAt, requireUtf8 };
}

function readBytes(file: string): Buffer {
  try {
    const stats = statSync(file);
    if (stats.isDirectory()) throw new Error("it is not a file");
    if (stats.size > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_BYTES / 1e6} MB`);
    return readFileSync(file);
  } catch (error) {
    throw new UsageError(`Can't read ${file}: ${messageOf(error)}.`);
  }
}

/** Both spellings of a `.yaml` file's name. */
export const yamlNames = (name: string): string[] => [name, name.replace(/\.yaml$/, ".yml")];

/** The spelling of a `.yaml` file that exists, or `file` where neither does. */
export function findYaml(file: string): string {
  const [found = file, twin] = [...new Set(yamlNames(file))].filter((path) => existsSync(path));
  if (twin) throw new UsageError(`${found} and ${basename(twin)} both exist. Merge them, and delete one.`);
  return found;
}
