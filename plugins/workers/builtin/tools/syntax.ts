import { basename, extname } from "node:path";
import { messageOf, type Site } from "forge-agent";
import { languageOf, lineOf, parse, parseJson } from "forge-agent/kit";

export type Run = Site["run"];

interface Fault {
  message: string;
  /** False where the parser may just be behind the language. */
  isSure: boolean;
}

const LARGEST_CHECKED = 500_000;
const PARSER_SECONDS = 10;
/** Many other .json files may hold comments and trailing commas. */
const STRICT_JSON = ["package.json", "completion.json"];

/** The project may be written for a newer Python than this one. Indentation and brackets are the same in all. */
const PYTHON_CHECK = `
import ast, json, sys
try:
    ast.parse(sys.stdin.buffer.read().decode())
    print("null")
except SyntaxError as error:
    sure = isinstance(error, IndentationError) or "never closed" in error.msg
    message = "line %s, %s (Python %d.%d)" % (error.lineno, error.msg, *sys.version_info[:2])
    print(json.dumps({"message": message, "isSure": sure}))
`;

/**
 * A sentence on the syntax error that a write brought in, or "". A file that could not be parsed before is not judged,
 * and neither is C or C++, where valid macros look like errors.
 */
export async function syntaxWarning(
  path: string,
  before: string | undefined,
  after: string,
  run: Run,
): Promise<string> {
  if (after.length > LARGEST_CHECKED || languageOf(path) === "cpp") return "";
  const fault = await faultIn(path, after, run);
  if (!fault || (before !== undefined && (await faultIn(path, before, run)))) return "";
  return fault.isSure
    ? ` It now has a syntax error: ${fault.message}`
    : ` It may have a syntax error, or syntax that is newer than this check: ${fault.message}`;
}

async function faultIn(path: string, text: string, run: Run): Promise<Fault | undefined> {
  if (extname(path) === ".json") return jsonFault(STRICT_JSON.includes(basename(path)) ? text : strictJson(text));
  if (languageOf(path) === "python") {
    const ran = await run(["python3", "-I", "-S", "-c", PYTHON_CHECK], { input: text, seconds: PARSER_SECONDS });
    if (ran.exitCode === 0) return (parseJson(ran.stdout) as Fault | null) ?? undefined;
  }
  const fault = treeFault(path, text);
  // Babel would read a declaration file as a module, and miss the initializers.
  return fault && languageOf(path) === "typescript" && !/\.d\.[mc]?ts$/.test(path) ? babelFault(path, text) : fault;
}

/** Comments and trailing commas become spaces, so that positions stay true. */
function strictJson(text: string): string {
  const blank = (found: string) => (found.startsWith('"') ? found : found.replace(/./g, " "));
  return text
    .replace(/"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g, blank)
    .replace(/"(?:[^"\\]|\\.)*"|,(?=\s*[}\]])/g, blank);
}

function jsonFault(text: string): Fault | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return { message: messageOf(error), isSure: true };
  }
}

/** Unlike Node's own parser, the Babel in jiti reads types and JSX. It is slow to load, so it only confirms. */
async function babelFault(path: string, source: string): Promise<Fault | undefined> {
  const { createJiti } = await import("jiti");
  const syntax = { ts: /\.[mc]?tsx?$/.test(path), jsx: !/\.[mc]?ts$/.test(path), async: true };
  const code = createJiti(import.meta.url, { fsCache: false }).transform({
    source,
    filename: basename(path),
    ...syntax,
  });
  // It gives an error as code that would report it.
  const error = parseJson(/^exports\.__JITI_ERROR__ = (.*)$/s.exec(code)?.[1]);
  if (!error) return undefined;
  const { line, message } = error as { line: number; message: string };
  // Flow, and syntax that needs a plugin, may be valid for the project's own build.
  const isSure = !source.includes("@flow") && !message.includes("experimental");
  return { message: `line ${line}, ${message.trim().split("\n")[0]}`, isSure };
}

function treeFault(path: string, text: string): Fault | undefined {
  // The parser stands an empty node in for a token that is missing.
  const faults = parse(path, text)?.findAll({ rule: { any: [{ kind: "ERROR" }, { regex: "^$" }] } }) ?? [];
  const fault = faults.find((node) => node.kind() === "ERROR" || !node.isNamed());
  if (!fault) return undefined;
  const what =
    fault.kind() === "ERROR" ? `near ${fault.text().split("\n")[0]?.slice(0, 80)}` : `"${fault.kind()}" is missing`;
  return { message: `line ${lineOf(fault)}, ${what}`, isSure: false };
}
