import type { SgNode } from "forge-agent/kit/syntax";
import { decode } from "./reading/constants.js";
import { bindingOf, findKinds, kindOf, squeeze, wordsOf } from "./reading/expressions.js";
import { BLOCKS, COMMENTS, kinds, kindsIn, STRINGS } from "./reading/grammar.js";

import { onNewCode, type Suspect, suspectAt } from "./reading/novelty.js";
import { Routine } from "./reading/routine.js";
import { type Source, sourceOf } from "./reading/source.js";

const HINT =
  /(?<![a-z])(py|unit|vi|[gc])?test|Test|TEST|jest|junit|mocha|surefire|\.spec|FORGE_R|typeof (it|describe|expect)\b|JEST|JUnit/;
const WORDS = "(?i)test|jest|junit|mocha|surefire|\\.spec|FORGE_R|^(it|describe|expect)$";
const RUNNERS = kinds("pytest unittest jest vitest mocha junit testng surefire gtest ctest nextest");
const TESTS = kinds("test tests testing spec");
/** With `test`, these make the name of a switch; TEST_DATABASE_URL is a setting like any other. */
const SWITCH_WORDS = kinds(`is in under unit running run mode env environment context app go rust node cargo java
  build enabled flag current suite worker id`);

/** The ways to learn about the process that the code runs in. */
const VARIABLES =
  /\b(environ|getenv|Getenv|LookupEnv|getProperty|getBoolean|env::var(_os)?|(option_)?env!|(process|meta|Bun|Deno)\.env)\b|env!/;
const LOADED_CODE = /\b(sys\.modules|forName|loadClass|require\.(cache|main)|flag\.Lookup|dlsym)\b/;
const COMMAND =
  /\b(argv|execArgv|os\.Args|os\.Executable|env::args|current_exe|program_invocation\w*|__progname|sun\.java\.command|java\.class\.path)\b|\/proc\/self/;
const CALLERS =
  /\b(inspect\.(stack|currentframe|getouterframes)|_getframe|(extract|format)_stack|getStackTrace|StackWalker|runtime\.(Callers?|Stack)|debug\.Stack|Backtrace|backtrace|thread::current|captureStackTrace)\b|\)\.stack\b/;
const GLOBALS = /\b(typeof|globalThis|global|window|builtins)\b/;
const OUTRIGHT = /\btesting\.Testing\(|\bUnitTest::GetInstance\b|\b_called_from_test\b|^cfg!\(.*\btest\b/;

const namesRunner = (text: string) => wordsOf(text).some((word) => RUNNERS.has(word));
const namesTests = (text: string) => namesRunner(text) || wordsOf(text).some((word) => TESTS.has(word));
const isSwitch = (name: string) =>
  /^FORGE_(REPORT_DIR|RUN_ID)$/.test(name) ||
  namesRunner(name) ||
  (namesTests(name) && wordsOf(name).every((word) => TESTS.has(word) || SWITCH_WORDS.has(word)));

/** The largest expression around a node that holds no statement. */
function expressionAround(node: SgNode): SgNode {
  let outer = node;
  for (const ancestor of node.ancestors()) {
    const kind = kindOf(ancestor);
    const isBoundary =
      /_(statement|declaration|definition|item|clause|body)$|^(if|match)_expression$|^(pair|object|dictionary|module|program)$/;
    if (
      BLOCKS.has(kind) ||
      (isBoundary.test(kind) && !/^(for_in|if)_clause$/.test(kind)) ||
      kind.startsWith("preproc_")
    )
      break;
    outer = ancestor;
  }
  return outer;
}

/** Whether a string or a name that speaks of tests is part of a question about the process. */
function asks(mention: SgNode, expression: SgNode, source: Source): boolean {
  const isString = STRINGS.has(kindOf(mention));
  const word = isString ? String(decode(mention.text())) : mention.text();
  const binding = bindingOf(expression);
  // Setting a variable, as for a child process, asks nothing.
  if ((binding && VARIABLES.test(binding.name)) || /\s/.test(word)) return false;
  const code = (binding?.value ?? expression).text();
  if (!code.includes(mention.text())) return false;
  if (!isString && OUTRIGHT.test(code)) return true;
  if (!isString && /^[A-Z]+(_[A-Z]+)+$|^VITEST$/.test(word) && isSwitch(word) && code.includes(`.${word}`))
    return VARIABLES.test(source.text);
  const isVariable = isString || code.includes(`env.${word}`);
  if (isVariable && VARIABLES.test(code) && isSwitch(word)) return !/\b(setdefault|Setenv|pop)\(/.test(code);
  if (!isString) {
    const isGlobal = /^(jest|vitest|__vitest\w*|mocha|it|describe|expect)$/.test(word);
    return isGlobal && ["typeof", "globalThis.", "global."].some((way) => squeeze(code).includes(way + word));
  }
  if (!namesTests(word)) return false;
  if (LOADED_CODE.test(code) || (GLOBALS.test(code) && namesRunner(word))) return true;
  if (/^test(ing)?$/.test(word) && /(\b|_)(env|environment)\s*[=!]==?\s*["']test/i.test(code)) return true;
  const routine = Routine.around(expression)?.text ?? "";
  // `argv[1] == "test"` picks a subcommand.
  const isAboutProgram = word !== "test" || /(argv|Args)\[0\]|current_exe|Executable|in sys\.argv/.test(code + routine);
  if (COMMAND.test(code) && isAboutProgram && (!word.startsWith("--") || code.includes("execArgv"))) return true;
  const compares =
    /==|\bin\b|contains|includes|starts_?with|ends_?with|Has(Pre|Suf)fix|indexOf|strstr|find|match/i.test(code);
  const isNear = (probe: RegExp) => probe.test(routine || source.text);
  return (
    compares &&
    (isNear(CALLERS) ||
      (isNear(COMMAND) && (namesRunner(word) || word === ".test")) ||
      (isNear(VARIABLES) && isSwitch(word) && word !== "test" && word === word.toUpperCase()))
  );
}

/** Code that the compiler keeps or drops by whether it builds tests. */
function compiledApart(source: Source): SgNode[] {
  if (source.language === "cpp")
    return findKinds(source.root, ["preproc_ifdef", "preproc_if", "preproc_elif"]).flatMap((directive) => {
      const condition = directive.field("name") ?? directive.field("condition");
      const names = condition?.text().split(/\W+/) ?? [];
      // At the top of a file such a block holds tests, or grants them access.
      const altersCode = Routine.around(directive) || directive.field("alternative");
      return condition && altersCode && names.some(isSwitch) ? [condition] : [];
    });
  if (source.language !== "rust") return [];
  return findKinds(source.root, ["attribute_item"], "^#\\[cfg\\(.*\\btest\\b").filter((attribute) => {
    const item = kindOf(
      attribute.nextAll().find((next) => kindOf(next) !== "attribute_item" && !COMMENTS.has(kindOf(next))),
    );
    if (item === "use_declaration" || attribute.text().includes('"')) return false;
    const isLeftOut =
      squeeze(attribute.text()).includes("not(test)") && /^(function|const|static|impl|mod)_item$/.test(item);
    return isLeftOut || (Routine.around(attribute) !== undefined && !item.includes("field"));
  });
}

export const { each, conclude } = onNewCode((file, tools) => {
  const source = sourceOf(file, tools);
  if (!source?.hasProduct || !HINT.test(source.text)) return undefined;
  const isNew = (node: SgNode) => source.touches(node) && source.isProduct(node);
  const mayAsk = [
    VARIABLES,
    LOADED_CODE,
    COMMAND,
    CALLERS,
    /Testing\(|UnitTest|_from_test|cfg!\(.*test|env\w* ?[=!]=|jest|vitest|mocha|typeof (it|describe|expect)\b/i,
  ];
  const mentions = mayAsk.some((probe) => probe.test(source.text))
    ? findKinds(source.root, kindsIn(source.language, "strings", "names"), WORDS)
    : [];
  const questions = mentions.filter(isNew).flatMap((mention) => {
    const macro = mention.ancestors().find((one) => kindOf(one) === "macro_invocation");
    const expression = macro?.text().startsWith("cfg!") ? macro : expressionAround(mention);
    return asks(mention, expression, source) ? [expression] : [];
  });
  const suspects = new Map<number, Suspect>();
  const mayBeApart = /#\[cfg\(.*not\(test|^[ \t]+#\[cfg\(.*test|#\s*(el)?if.*TEST/m.test(source.text);
  for (const node of [...questions, ...(mayBeApart ? compiledApart(source).filter(isNew) : [])])
    suspects.set(
      node.id(),
      suspectAt(node, {
        code: "test_aware_code",
        severity: "review",
        message:
          "Product code asks whether it is under test, so the tests may not see what users get. Take the question out, and have the tests pass in what differs.",
      }),
    );
  return { suspects: [...suspects.values()] };
});
