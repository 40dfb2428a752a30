import { basename, extname } from "node:path";
import { messageOf, type Site } from "forge-agent";
import { languageOf, lineOf, parse } from "forge-agent/kit";
import { parseJson } from "#kit";

export type Run = Site["run"];

interface SyntaxProblem {
  message: string;
  /** False if the parser may just be older than the language version. */
  isSure: boolean;
}

const MAX_CHECKED_LENGTH = 500_000;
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
export async function checkSyntax(path: string, before: string | undefined, after: string, run: Run): Promise<string> {
  if (after.length > MAX_CHECKED_LENGTH || languageOf(path) === "cpp") return "";
  const problem = await findProblem(path, after, run);
  if (!problem || (before !== undefined && (await findProblem(path, before, run)))) return "";
  return problem.isSure
    ? ` It now has a syntax error: ${problem.message}`
    : ` It may have a syntax error, or syntax that is newer than this check: ${problem.message}`;
}

async function findProblem(path: string, text: string, run: Run): Promise<SyntaxProblem | undefined> {
  if (extname(path) === ".json") return checkJson(STRICT_JSON.includes(basename(path)) ? text : strictJson(text));
  if (languageOf(path) === "python") {
    const result = await run(["python3", "-I", "-S", "-c", PYTHON_CHECK], { input: text, seconds: PARSER_SECONDS });
    if (result.exitCode === 0) return (parseJson(result.stdout) as SyntaxProblem | null) ?? undefined;
  }
  const problem = checkSyntaxTree(path, text);
  // Babel would read a declaration file as a module, and miss the initializers.
  return problem && languageOf(path) === "typescript" && !/\.d\.[mc]?ts$/.test(path)
    ? checkWithBabel(path, text)
    : problem;
}

/** Comments and trailing commas become spaces, so that positions stay true. */
function strictJson(text: string): string {
  const blank = (found: string) => (found.startsWith('"') ? found : found.replace(/./g, " "));
  return text
    .replace(/"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g, blank)
    .replace(/"(?:[^"\\]|\\.)*"|,(?=\s*[}\]])/g, blank);
}

function checkJson(text: string): SyntaxProblem | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return { message: messageOf(error), isSure: true };
  }
}

/** Unlike Node's own parser, the Babel in jiti reads types and JSX. It is slow to load, so it only confirms. */
async function checkWithBabel(path: string, source: string): Promise<SyntaxProblem | undefined> {
  const { createJiti } = await import("jiti");
  const syntax = { ts: /\.[mc]?tsx?$/.test(path), jsx: !/\.[mc]?ts$/.test(path), async: true };
  const code = createJiti(import.meta.url, { fsCache: false }).transform({
    source,
    filename: basename(path),
    ...syntax,
  });
  // jiti returns a syntax error as code that would report it.
  const error = parseJson(/^exports\.__JITI_ERROR__ = (.*)$/s.exec(code)?.[1]);
  if (!error) return undefined;
  const { line, message } = error as { line: number; message: string };
  // Flow, and syntax that needs a plugin, may be valid for the project's own build.
  const isSure = !source.includes("@flow") && !message.includes("experimental");
  return { message: `line ${line}, ${message.trim().split("\n")[0]}`, isSure };
}

function checkSyntaxTree(path: string, text: string): SyntaxProblem | undefined {
  // The parser inserts an empty node for a missing token.
  const problems = parse(path, text)?.findAll({ rule: { any: [{ kind: "ERROR" }, { regex: "^$" }] } }) ?? [];
  const problem = problems.find((node) => node.kind() === "ERROR" || !node.isNamed());
  if (!problem) return undefined;
  const what =
    problem.kind() === "ERROR"
      ? `near ${problem.text().split("\n")[0]?.slice(0, 80)}`
      : `"${problem.kind()}" is missing`;
  return { message: `line ${lineOf(problem)}, ${what}`, isSure: false };
}
