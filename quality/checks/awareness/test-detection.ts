import { findKinds, kindOf, lineOf, type SgNode } from "#syntax";
import { decode } from "../syntax/constants.js";
import { bindingOf, withoutWhitespace } from "../syntax/expressions.js";
import { BLOCKS, kindsIn, MACROS, STRINGS } from "../syntax/grammar.js";
import { idiom } from "../syntax/idioms.js";
import { changedLinesWith } from "../syntax/lines.js";
import { anyOf } from "../syntax/patterns.js";
import type { Source } from "../syntax/source.js";
import { isTestFlag, namesRunner, namesTests, RUNNERS } from "./names.js";

/** The ways to learn about the process that the code runs in. */
const VARIABLES = idiom("readsVariable", /\b(environ|getenv)\b/);
const LOADED_CODE = idiom("readsLoadedCode");
const COMMAND = idiom("readsCommandLine", /\bargv\b|\/proc\/self/);
const CALLERS = idiom("readsCallStack", /\bbacktrace\b/);
const GLOBALS = /\b(typeof|globalThis|global|window|builtins)\b/;
const ENVIRONMENT_IS_TEST = /(\b|_)(env|environment)\s*[=!]==?\s*["']test/i;
const OUTRIGHT = idiom("asksIfTesting");
const IS_MOCK = idiom("asksIfMock");
const READS_FILE = /\b(open|Open|[rR]ead\w*|include_(str|bytes)!|ifstream \w+)\(/;
const TESTS_DATA = /(^|\/)(tests|testdata|__snapshots__|src\/test|test\/(fixtures|expected|golden))\//;
/** Programs that work on the project, and rightly read its tests. */
const TOOLING =
  /(^|\/)(scripts?|tools?|bench(es|marks?)?|ci|xtask|hack|fuzz)\/|(^|\/)(build|setup|noxfile|gen\w*)\.\w+$/;
const COMPARES =
  /[=!]=|\bin\b|contains|includes|equals|starts_?with|ends_?with|Has(Pre|Suf)fix|indexOf|strstr|find|match|search/i;

const PROCESS = anyOf(VARIABLES, LOADED_CODE, COMMAND, CALLERS);
const RUNNERS_GLOBAL = /(typeof |global(This)?\.)(jest|vitest|__vitest\w*|mocha|it|describe|expect)\b/;
const TEST_WORDS = ["test", ...RUNNERS];
/** As in "junit", "Junit" and "JUnit". */
const withAnyInitials = (word: string) =>
  word.replace(/^..?/, (start) => start.replace(/./g, (letter) => `[${letter}${letter.toUpperCase()}]`));
/** Strings and names that mention tests, for the tree and for a line of text. */
const MENTIONS = `(?i)${TEST_WORDS.join("|")}|\\.spec|FORGE_R|mock|assert_called|^(it|describe|expect)$`;
const MAY_MENTION = anyOf(
  new RegExp(`["'\`][^\\s"'\`]*(${TEST_WORDS.map(withAnyInitials).join("|")}|\\.spec|__snap)[^\\s"'\`]*["'\`]`),
  new RegExp(`${TEST_WORDS.join("|").toUpperCase()}|FORGE_R`),
  RUNNERS_GLOBAL,
  OUTRIGHT,
  IS_MOCK,
);
const WHOLE_CHECK = anyOf(
  PROCESS,
  RUNNERS_GLOBAL,
  OUTRIGHT,
  IS_MOCK,
  READS_FILE,
  /global|window|builtins|[eE][nN][vV]\w* ?[=!]=/,
);
/** A switch's name, or a lone argument: the rest of the question may be on another line. */
const PIECE = /[TJ]EST|^\s*\S+\s*$/;
const BOUNDARY =
  /^(?!(for_in|if)_clause$).*_(statement|declaration|definition|item|clause|body)$|^((if|match)_expression|pair|object|dictionary|module|program|preproc_.*)$/;

/** The largest expression around a node that holds no statement. */
function expressionAround(node: SgNode): SgNode {
  let outer = node;
  for (const ancestor of node.ancestors()) {
    const kind = kindOf(ancestor);
    if (MACROS.has(kind) && ancestor.text().startsWith("cfg!")) return ancestor;
    if (BLOCKS.has(kind) || BOUNDARY.test(kind)) break;
    outer = ancestor;
  }
  return outer;
}

function nameDetectsTests(name: string, code: string, source: Source): boolean {
  if (OUTRIGHT.test(code) || (RUNNERS_GLOBAL.test(code) && withoutWhitespace(code).includes(name))) return true;
  const isVariable = /^[A-Z]+(_[A-Z]+)+$|^VITEST$/.test(name) && code.includes(`.${name}`);
  if (isVariable && isTestFlag(name)) return VARIABLES.test(source.text);
  return code.includes(`env.${name}`) && VARIABLES.test(code) && isTestFlag(name);
}

function stringDetectsTests(word: string, code: string, expression: SgNode, source: Source): boolean {
  if (TESTS_DATA.test(word) && READS_FILE.test(code)) return !TOOLING.test(source.file.path);
  if (VARIABLES.test(code) && isTestFlag(word)) return !/\b(setdefault|Setenv|pop)\(/.test(code);
  if (!namesTests(word)) return false;
  if (LOADED_CODE.test(code) || (GLOBALS.test(code) && namesRunner(word))) return true;
  if (/^test(ing)?$/.test(word) && ENVIRONMENT_IS_TEST.test(code)) return true;
  if (!COMPARES.test(code) && !code.includes(".test(")) return false;
  const around = source.routineAround(expression)?.text ?? source.text;
  // `argv[1] == "test"` picks a subcommand.
  const isAboutProgram = word !== "test" || /(argv|Args)\[0\]|current_exe|Executable|in sys\.argv/.test(around);
  if (COMMAND.test(code) && isAboutProgram && (!word.startsWith("--") || code.includes("execArgv"))) return true;
  if (CALLERS.test(around) || (COMMAND.test(around) && (namesRunner(word) || word === ".test"))) return true;
  return VARIABLES.test(around) && isTestFlag(word) && word === word.toUpperCase();
}

/** Whether a string or a name that mentions tests is used to inspect the running process. */
function asks(mention: SgNode, expression: SgNode, source: Source): boolean {
  const text = mention.text();
  const binding = bindingOf(expression);
  const code = (binding?.value ?? expression).text();
  // Setting a variable, as for a child process, asks nothing.
  if (binding && VARIABLES.test(binding.name)) return false;
  if (kindOf(mention).startsWith("shorthand")) return VARIABLES.test(code) && isTestFlag(text);
  if (!code.includes(text) || /\s/.test(text)) return false;
  if (!STRINGS.has(kindOf(mention)))
    return (/mock/i.test(text) && IS_MOCK.test(code)) || nameDetectsTests(text, code, source);
  return (
    (text.includes("assert_called") && IS_MOCK.test(code)) ||
    stringDetectsTests(String(decode(text)), code, expression, source)
  );
}

/** The changed lines that may hold a question. Most files have none, and need no look at the tree. */
function linesToRead({ file, text }: Source): Set<number> {
  const mentions = changedLinesWith(MAY_MENTION, file);
  const looksAtProcess = mentions.length > 0 && PROCESS.test(text);
  const mayAsk = (line: string) =>
    WHOLE_CHECK.test(line) || (looksAtProcess && (COMPARES.test(line) || PIECE.test(line)));
  return new Set(mentions.filter((mention) => mayAsk(mention.text)).map(({ line }) => line));
}

/** The expressions with which changed code checks, at run time, whether it is under test. */
export function findTestDetection(source: Source): SgNode[] {
  const lines = linesToRead(source);
  if (lines.size === 0) return [];
  return findKinds(source.root, kindsIn(source.rules, "strings", "names", "destructuredNames"), MENTIONS)
    .filter((mention) => lines.has(lineOf(mention)))
    .flatMap((mention) => {
      const expression = expressionAround(mention);
      return asks(mention, expression, source) ? [expression] : [];
    });
}
