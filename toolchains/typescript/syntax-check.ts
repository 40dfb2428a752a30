import { basename } from "node:path";
import type { SyntaxCheck } from "forge-agent/kit";
import { parseJson, type SyntaxProblem } from "#kit";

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

const checkSyntax: SyntaxCheck = async ({ path, text }, { askGrammar }) => {
  const problem = askGrammar();
  // Babel would read a declaration file as a module, and miss the initializers.
  return problem && !/\.d\.[mc]?ts$/.test(path) ? checkWithBabel(path, text) : problem;
};

export default checkSyntax;
