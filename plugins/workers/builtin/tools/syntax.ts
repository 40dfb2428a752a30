import { basename } from "node:path";
import { messageOf } from "forge-agent";
import { languageOf, lineOf, parse } from "forge-agent/kit";

const LARGEST_CHECKED = 500_000;
/** Many other .json files may hold comments. */
const STRICT_JSON = ["package.json", "completion.json"];

/**
 * The syntax error that a write brought in, if any. A file that the grammar could not read before is not judged, and
 * neither is C or C++, where valid macros look like errors.
 */
export function newSyntaxError(path: string, before: string | undefined, after: string): string | undefined {
  if (after.length > LARGEST_CHECKED || languageOf(path) === "cpp") return undefined;
  const isJson = path.endsWith(".json");
  if (isJson && !STRICT_JSON.includes(basename(path))) return undefined;
  const errorIn = (text: string) => (isJson ? jsonError(text) : treeError(path, text));
  const error = errorIn(after);
  return error && (before === undefined || !errorIn(before)) ? error : undefined;
}

function jsonError(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function treeError(path: string, text: string): string | undefined {
  // The parser stands an empty node in for a token that is missing.
  const faults = parse(path, text)?.findAll({ rule: { any: [{ kind: "ERROR" }, { regex: "^$" }] } }) ?? [];
  const fault = faults.find((node) => node.kind() === "ERROR" || !node.isNamed());
  if (!fault) return undefined;
  const what =
    fault.kind() === "ERROR" ? `near ${fault.text().split("\n")[0]?.slice(0, 80)}` : `"${fault.kind()}" is missing`;
  return `line ${lineOf(fault)}, ${what}`;
}
