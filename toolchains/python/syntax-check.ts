import type { SyntaxCheck } from "forge-agent/kit";
import { parseJson, type SyntaxProblem } from "#kit";

const PARSER_SECONDS = 10;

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

const checkSyntax: SyntaxCheck = async ({ text }, { run, askGrammar }) => {
  const result = await run(["python3", "-I", "-S", "-c", PYTHON_CHECK], { input: text, seconds: PARSER_SECONDS });
  if (result.exitCode !== 0) return askGrammar();
  return (parseJson(result.stdout) as SyntaxProblem | null) ?? undefined;
};

export default checkSyntax;
