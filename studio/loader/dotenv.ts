import { statSync } from "node:fs";
import type { Environment } from "forge-agent";
import { readTextFile } from "#config";

const NAME = String.raw`^[^\S\n]*(?:(?:export|set)[^\S\n]+)?([\w.-]+)[^\S\n]*(?:=|:(?=\s))[^\S\n]*`;
/** It may span lines, and only a comment may follow it. */
const QUOTED = String.raw`(?:"((?:\\.|[^"\\]|\\\n)*)"|'([^']*)'|\x60([^\x60]*)\x60)(?=[^\S\n]*(?:#|$))`;
const ENTRY = new RegExp(`${NAME}(?:${QUOTED}|(.*))`, "gm");

/**
 * The variables of a `.env` file. A line that sets none is skipped, since the project's own tools may read the file too.
 * Node's `parseEnv` joins such a line to the next name, and cuts a password at a `#`.
 */
export function readDotenv(file: string): Environment {
  const stats = statSync(file, { throwIfNoEntry: false });
  // A folder of this name is a virtualenv.
  if (!stats?.isFile()) return {};
  const { text, errorAt, requireUtf8 } = readTextFile(file);
  const variables: Environment = {};
  for (const entry of text.matchAll(ENTRY)) {
    const [whole, name = "", doubleQuoted, singleQuoted, backQuoted, rest = ""] = entry;
    const unquoted = rest.replace(/(^|\s)#.*/, "").trim();
    if (/^(["'`])(?!.*\1)/.test(rest))
      throw errorAt(entry.index, `the value of ${name} opens a quote that is never closed. Close it.`);
    requireUtf8(entry.index, entry.index + whole.length - rest.length + unquoted.length);
    const unescaped = doubleQuoted?.replace(/\\([n"])/g, (_, letter) => (letter === "n" ? "\n" : letter));
    variables[name] = unescaped ?? singleQuoted ?? backQuoted ?? unquoted;
  }
  return variables;
}
