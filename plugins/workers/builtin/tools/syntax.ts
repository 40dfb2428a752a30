import { basename, extname } from "node:path";
import type { Site } from "forge-agent";
import { lineOf, parse, type SyntaxCheck } from "forge-agent/kit";
import { messageOf } from "#kernel";
import { findLanguage, type SyntaxProblem } from "#syntax";

export type Run = Site["run"];

const MAX_CHECKED_LENGTH = 500_000;
/** Many other .json files may hold comments and trailing commas. */
const STRICT_JSON = ["package.json", "completion.json"];

/** A sentence on the syntax error that a write brought in, or "". A file that could not be parsed before is not judged. */
export async function checkSyntax(path: string, before: string | undefined, after: string, run: Run): Promise<string> {
  if (after.length > MAX_CHECKED_LENGTH) return "";
  const problem = await findProblem(path, after, run);
  if (!problem || (before !== undefined && (await findProblem(path, before, run)))) return "";
  return problem.isSure
    ? ` It now has a syntax error: ${problem.message}`
    : ` It may have a syntax error, or syntax that is newer than this check: ${problem.message}`;
}

async function findProblem(path: string, text: string, run: Run): Promise<SyntaxProblem | undefined> {
  if (extname(path) === ".json") return checkJson(STRICT_JSON.includes(basename(path)) ? text : strictJson(text));
  const askGrammar = () => checkSyntaxTree(path, text);
  const url = findLanguage(path)?.syntaxCheck;
  if (!url) return askGrammar();
  const check: SyntaxCheck = (await import(url)).default;
  return check({ path, text }, { run, askGrammar });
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
