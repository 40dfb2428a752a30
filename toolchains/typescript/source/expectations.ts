import {
  type Expectation,
  isSurelyReached,
  nodesOf,
  replacing,
  type SgNode,
  type TestSyntax,
  wrongNumber,
  wrongString,
} from "forge-agent/kit";
import { argumentsOf, bodyOf, chainOf, FUNCTIONS, isOf, type ScriptTest } from "./tests.js";

type Edit = Omit<Expectation, "form">;

const EQUALS = /^(is|same|strictSame|(deep)?(strict)?equals?)$/i;
const MATCHES_VALUE = /^(toBe|toEqual|toStrictEqual|toMatchObject|equals?|eql?|eqls)$/;
const MATCHES_LITERAL = /^(toHaveLength|toHaveBeenCalledTimes|toContain|toMatch|lengthOf|contain|include)$/;
const MATCHES_ALONE = /^toBe(Truthy|Falsy|Null|Undefined|Defined|NaN)$/;
const HOLDS = /^(ok|true|false|truthy|falsy|isTrue|isFalse|notOk)$/;
const DIRECTLY = ["expression_statement", "await_expression", "return_statement", "statement_block"];

const LITERALS = ["number", "string", "template_string", "true", "false", "array", "object"];

/** A value of the same shape that can't equal what the original equalled. */
function wrongValue(node: SgNode): Edit {
  const text = node.text();
  if (isOf(node, "true", "false")) return { ...replacing(node, `${text !== "true"}`), weak: true };
  if (isOf(node, "array")) return replacing(node, `["~wrong~", ${text.slice(1)}`);
  if (isOf(node, "object")) return replacing(node, `{ forgeWrong: 1, ${text.slice(1)}`);
  const wrong = isOf(node, "string", "template_string") ? wrongString(text) : wrongNumber(text);
  return replacing(node, wrong ?? '"~wrong~"');
}

const negated = (node: SgNode): Edit => ({ ...replacing(node, `!(${node.text()})`), weak: true });

/** `assert.equal(a, b)`, `t.is(a, b)`, `equal(a, b)` from node:assert, and similar ones. */
function inAssertion(name: string, [first, second]: SgNode[], isAwaited: boolean): Edit | undefined {
  if (!first) return undefined;
  if (EQUALS.test(name) && second)
    return wrongValue(isOf(first, ...LITERALS) && !isOf(second, ...LITERALS) ? first : second);
  if (name === "match" && isOf(second, "regex")) return second && replacing(second, "/~wrong~/");
  if (name === "throws") return replacing(first, "() => {}");
  if (name === "rejects" && isAwaited) return replacing(first, "async () => {}");
  return name === "assert" || HOLDS.test(name) ? negated(first) : undefined;
}

/** `expect(a).toBe(b)`, `expect(a).to.equal(b)` and `a.should.equal(b)`. */
function inMatcher(call: SgNode, chain: string[], isAwaited: boolean): Edit | undefined {
  const [name = "", expected] = [chain.at(-1), argumentsOf(call)[0]];
  const isLater = chain.some((link) => ["resolves", "rejects", "eventually", "poll"].includes(link));
  if (chain.includes("not") || (isLater && !isAwaited)) return undefined;
  if (expected && MATCHES_VALUE.test(name)) return wrongValue(expected);
  if (expected && MATCHES_LITERAL.test(name) && isOf(expected, "string")) return wrongValue(expected);
  if (expected && /Length|length|Times/.test(name) && MATCHES_LITERAL.test(name) && isOf(expected, "number"))
    return wrongValue(expected);
  const callee = call.field("function");
  const subject = callee?.field("object");
  const matcher = callee?.field("property");
  const actual = subject && isOf(subject, "call_expression") ? argumentsOf(subject)[0] : undefined;
  if (actual && chain.length === 2 && name.startsWith("toThrow") && !name.includes("Snapshot"))
    return replacing(actual, "() => {}");
  return matcher && MATCHES_ALONE.test(name) ? { ...replacing(matcher, `not.${name}`), weak: true } : undefined;
}

/** The local names of what the file takes from an assertion module. */
function assertionNames(root: SgNode): Set<string> {
  const imports = nodesOf(root, "import_statement", "variable_declarator").flatMap((node) => {
    const value = node.field("value");
    const source =
      node.field("source") ?? (value && chainOf(value)[0] === "require" ? nodesOf(value, "string")[0] : undefined);
    return /^.(node:|uvu\/)?assert(\/strict)?.$/.test(source?.text() ?? "") ? (node.field("name") ?? node) : [];
  });
  const names = imports.flatMap((node) => nodesOf(node, "identifier", "shorthand_property_identifier_pattern"));
  return new Set(names.map((name) => name.text()));
}

export function expectations(test: TestSyntax, root: SgNode): Expectation[] {
  const callback = bodyOf((test as ScriptTest).call);
  const body = callback?.field("body");
  // The copy goes right after the test, so the test must be in a list of statements.
  if (!callback || !body || !isOf(test.node.parent(), "program", "statement_block")) return [];
  const imported = assertionNames(root);
  const parameters = callback.field("parameter") ?? callback.field("parameters");
  const context = parameters && nodesOf(parameters, "identifier")[0]?.text();
  const ownerOf = (node: SgNode) =>
    node.ancestors().find((outer) => isOf(outer, ...FUNCTIONS, "function_declaration", "method_definition"));
  const exit = nodesOf(body, "return_statement").find((node) => ownerOf(node)?.id() === callback.id());
  const found = nodesOf(body, "call_expression").flatMap((call): Expectation[] => {
    const isBody = call.id() === body.id();
    const isAfterExit = exit && exit.range().end.index <= call.range().start.index;
    if (isAfterExit || !(isBody || isSurelyReached(call, body, { through: DIRECTLY, exits: [] }))) return [];
    const chain = chainOf(call.field("function"));
    const [first = "", name = ""] = [chain[0], chain.at(-1)];
    const given = argumentsOf(call);
    if (chain.includes("?") || given.some((node) => isOf(node, "spread_element"))) return [];
    const isAwaited = isBody || isOf(call.parent(), "await_expression", "return_statement");
    const isAssertion =
      first === "assert" || imported.has(first) || (first === context && (chain.length === 2 || chain[1] === "assert"));
    const isMatcher = (first === "expect" || chain.includes("should")) && chain.length > 1;
    const edit = isMatcher
      ? inMatcher(call, chain, isAwaited)
      : isAssertion
        ? inAssertion(name, given, isAwaited)
        : undefined;
    return edit ? [{ ...edit, form: name }] : [];
  });
  return found.sort((a, b) => Number(a.weak ?? false) - Number(b.weak ?? false));
}
