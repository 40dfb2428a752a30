import { kindOf, parse, type SgNode } from "#syntax";
import { compare, scalarOf, truthOf } from "../syntax/constants.js";
import { argumentsOf, type Call, callOf, operationOf, partsOf, unwrap } from "../syntax/expressions.js";
import { MEMBERS, STRINGS } from "../syntax/grammar.js";
import type { Locals } from "./locals.js";

const TRUE =
  /^(assert|ok|(debug_|static_)?assert_?|assertTrue|True|isTrue|isOk|(EXPECT|ASSERT)_TRUE|REQUIRE|CHECK|BOOST_(CHECK|TEST|REQUIRE)|toBeTruthy|truthy)$/;
const FALSE = /^(assertFalse|False|isFalse|(EXPECT|ASSERT|REQUIRE|CHECK)_FALSE|toBeFalsy|falsy)$/;
const SAME =
  /^(assert(Equals?|Is|Same|(List|Dict|Array|Almost)Equals?)|assert_eq|(deep|strict|deepStrict)?[eE]qual|(EXPECT|ASSERT)_(STR)?EQ|BOOST_CHECK_EQUAL|to(Be|Equal|StrictEqual)|isEqualTo|isSameAs|eql|is)$/;
const AT_LEAST =
  /^(assertGreaterEqual|GreaterOrEqual|(EXPECT|ASSERT)_GE|toBeGreaterThanOrEqual|isGreaterThanOrEqualTo)$/;
const PRESENT = /^(assert(IsNotNone|NotNull)|NotNil|toBeDefined|isNotNull)$/;

/** Whether a condition holds, where that is the same whatever the code under test does. */
export function holds(given: SgNode, locals: Locals): boolean | undefined {
  const node = locals(unwrap(given));
  // Python's `assert (x == 1, "why")` asserts a tuple.
  if (kindOf(node) === "tuple") return partsOf(node).length > 0;
  if (/^(generator_expression|lambda)$/.test(kindOf(node)) || /^isinstance\(.*, object\)$/.test(node.text()))
    return true;
  const operation = operationOf(node);
  if (!operation || operation.operator === "||" || operation.operator === "&&") return truthOf(node);
  return compare(locals(operation.left), operation.operator, locals(operation.right));
}

/** A macro's arguments are bare tokens in the tree, so they are read again as those of a call. */
function macroArguments({ list }: Call): SgNode[] {
  const text = list?.text().slice(1, -1) ?? "";
  // Arguments that call something, and that don't repeat themselves, depend on the code.
  const half = text.slice(0, Math.floor(text.length / 2) - 2).trim();
  const mayBeIdle = !text.includes("(") || /\|\||>= ?0/.test(text) || text.lastIndexOf(half.slice(0, 40)) > 0;
  const call = mayBeIdle && parse("arguments.rs", `const _:()=f(${text});`)?.child(0)?.field("value");
  return call ? argumentsOf(callOf(call) ?? { name: "" }) : [];
}

/** What `expect(…)` or `assertThat(…)` was given, at the start of a chain with no `not` in it. */
function subjectOf(receiver: SgNode | undefined): SgNode | undefined {
  if (!receiver) return undefined;
  if (MEMBERS.has(kindOf(receiver))) {
    const [object, property] = receiver.namedChildren();
    return /^(to|be|deep)$/.test(property?.text() ?? "") ? subjectOf(object) : undefined;
  }
  const call = callOf(receiver);
  return call && /^(expect|assertThat)$/.test(call.name) ? argumentsOf(call)[0] : undefined;
}

/** Whether an assertion holds whatever the code under test does. */
export function isTautology(node: SgNode, locals: Locals): boolean {
  if (kindOf(node) === "assert_statement") return holds(partsOf(node)[0] ?? node, locals) === true;
  const call = callOf(node);
  if (!call) return /^(true|false|\d+)$/.test(subjectOf(node.namedChildren()[0])?.text() ?? "");
  const { name } = call;
  // `expect(x)` with no matcher.
  if (name === "expect" || name === "assertThat")
    return (
      !call.receiver &&
      argumentsOf(call).length === 1 &&
      kindOf(call.list?.parent()) !== "macro_invocation" &&
      isJestStyle(node)
    );
  const asks = [SAME, AT_LEAST, TRUE, FALSE, PRESENT].find((names) => names.test(name));
  if (!asks) return false;
  const given = kindOf(node) === "macro_invocation" ? macroArguments(call) : argumentsOf(call);
  const subject = subjectOf(call.receiver);
  if (!subject && call.receiver && callOf(call.receiver)) return false;
  const operands = [...(subject ? [subject] : []), ...given].filter((one, index) => index > 0 || one.text() !== "t");
  // JUnit 4 takes its message first.
  const hasMessage =
    kindOf(node) === "method_invocation" &&
    !subject &&
    operands.length > (asks === SAME ? 2 : 1) &&
    STRINGS.has(kindOf(operands[0])) &&
    !STRINGS.has(kindOf(operands.at(-1)));
  const [first, second] = operands.slice(hasMessage ? 1 : 0).map((operand) => locals(operand));
  if (!first) return false;
  if (asks === SAME) return second !== undefined && compare(first, "==", second) === true;
  if (asks === AT_LEAST) return second !== undefined && compare(first, ">=", second) === true;
  return asks === PRESENT ? scalarOf(first) !== undefined : holds(first, locals) === (asks === TRUE);
}

/** Whether an assertion, or a condition, has the same computed value on both sides. */
export function comparesWithItself(given: SgNode, locals: Locals): boolean {
  const node = unwrap(given);
  const operation = operationOf(node);
  const call = callOf(node);
  let sides: readonly SgNode[] = kindOf(node) === "assert_statement" ? partsOf(node) : [];
  if (operation) sides = /^[=!]=$/.test(operation.operator) ? [operation.left, operation.right] : [];
  else if (call && kindOf(node) === "macro_invocation") sides = macroArguments(call);
  else if (call) sides = [subjectOf(call.receiver) ?? [], argumentsOf(call)].flat();
  const computed = sides.map((side) => locals(side)).filter((side) => scalarOf(side) === undefined);
  if (new Set(computed.map((side) => side.text())).size < computed.length) return true;
  return computed.some((side) => operationOf(side) && comparesWithItself(side, locals));
}

/** In C++ and Python, `expect(condition)` is somebody's own assertion. */
const isJestStyle = (node: SgNode) =>
  kindOf(node) === "method_invocation" || kindOf(node.field("arguments")) === "arguments";
