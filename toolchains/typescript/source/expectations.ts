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
/** Any such matcher can be negated, a custom one too. One that records a snapshot can't. */
const NEGATABLE = /^to(?!.*Snapshot)[A-Z]/;
const CHAI_PROPERTIES = /^(ok|true|false|null|undefined|NaN|exist|empty)$/;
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
  if (isLater && !isAwaited) return undefined;
  // An awaited matcher may retry until it holds, and then its opposite may hold too.
  const retries = isOf(call.parent(), "await_expression") && !chain.some((link) => /^re(solves|jects)$/.test(link));
  const isNegatable = chain[0] === "expect" && NEGATABLE.test(name) && !retries;
  if (chain.includes("not")) return isNegatable && chain.at(-2) === "not" ? withoutNot(call) : undefined;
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
  return matcher && isNegatable ? { ...replacing(matcher, `not.${name}`), weak: true } : undefined;
}

/** `expect(a).not.toBeVisible()` can't hold together with `expect(a).toBeVisible()`. */
function withoutNot(call: SgNode): Edit | undefined {
  const not = call.field("function")?.field("object");
  const subject = not?.field("object");
  return not && subject ? { ...replacing(not, subject.text()), weak: true } : undefined;
}

/** Chai's assertions that are properties, as in `expect(a).to.be.true` and `a.should.exist`. */
function inProperty(member: SgNode): (Edit & { form: string }) | undefined {
  const chain = chainOf(member);
  const property = member.field("property");
  const isAssertion = (chain[0] === "expect" && chain[1] === "to") || chain.slice(0, -1).includes("should");
  if (!property || !isAssertion || chain.some((link) => ["?", "not", "eventually"].includes(link))) return undefined;
  const form = property.text();
  return CHAI_PROPERTIES.test(form) ? { ...replacing(property, `not.${form}`), weak: true, form } : undefined;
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
  const found = nodesOf(body, "call_expression", "member_expression").flatMap((call): Expectation[] => {
    const isBody = call.id() === body.id();
    const isAfterExit = exit && exit.range().end.index <= call.range().start.index;
    if (isAfterExit || !(isBody || isSurelyReached(call, body, { through: DIRECTLY, exits: [] }))) return [];
    if (isOf(call, "member_expression")) return [inProperty(call) ?? []].flat();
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
