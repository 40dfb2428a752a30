import { kindOf, type SgNode } from "#syntax";
import { compare, scalarOf, truthOf } from "../syntax/constants.js";
import { argumentsOf, type Call, callOf, operationOf, partsOf, unwrap } from "../syntax/expressions.js";
import { ALL_RULES, kindsInAnyLanguage, MACROS, MEMBERS, METHOD_CALLS, STRINGS } from "../syntax/grammar.js";
import { wholeIdiom } from "../syntax/idioms.js";
import type { Locals } from "./locals.js";

const TRUE = wholeIdiom("assertsTrue", /assert|assertTrue|isTrue/);
const FALSE = wholeIdiom("assertsFalse", /assertFalse|isFalse/);
const SAME = wholeIdiom("assertsEqual", /assertEquals?|[eE]qual/);
const AT_LEAST = wholeIdiom("assertsAtLeast");
const PRESENT = wholeIdiom("assertsPresent");
const ASSERT_STATEMENTS = kindsInAnyLanguage("assertStatements");
const ALWAYS_TRUE = kindsInAnyLanguage("alwaysTrue");

/** Whether a condition holds, where that is the same whatever the code under test does. */
export function holds(given: SgNode, locals: Locals): boolean | undefined {
  const node = locals(unwrap(given));
  // Python's `assert (x == 1, "why")` asserts a tuple.
  if (kindOf(node) === "tuple") return partsOf(node).length > 0;
  if (ALWAYS_TRUE.has(kindOf(node)) || /^isinstance\(.*, object\)$/.test(node.text())) return true;
  const operation = operationOf(node);
  if (!operation || operation.operator === "||" || operation.operator === "&&") return truthOf(node);
  return compare(locals(operation.left), operation.operator, locals(operation.right));
}

/** A macro's arguments are bare tokens in the tree, so they are read again as those of a call. */
function macroArguments(macro: SgNode, { list }: Call): SgNode[] {
  const text = list?.text().slice(1, -1) ?? "";
  // Arguments that call something, and that don't repeat themselves, depend on the code.
  const half = text.slice(0, Math.floor(text.length / 2) - 2).trim();
  const mayBeIdle = !text.includes("(") || /\|\||>= ?0/.test(text) || text.lastIndexOf(half.slice(0, 40)) > 0;
  const rules = ALL_RULES.find(({ kinds }) => kinds.macros?.includes(kindOf(macro)));
  const call = mayBeIdle && rules?.macroAsCall?.(text);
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
  if (ASSERT_STATEMENTS.has(kindOf(node))) return holds(partsOf(node)[0] ?? node, locals) === true;
  const call = callOf(node);
  if (!call) return /^(true|false|\d+)$/.test(subjectOf(node.namedChildren()[0])?.text() ?? "");
  const { name } = call;
  // `expect(x)` with no matcher.
  if (name === "expect" || name === "assertThat")
    return (
      !call.receiver && argumentsOf(call).length === 1 && !MACROS.has(kindOf(call.list?.parent())) && isJestStyle(node)
    );
  const asks = [SAME, AT_LEAST, TRUE, FALSE, PRESENT].find((names) => names.test(name));
  if (!asks) return false;
  const given = MACROS.has(kindOf(node)) ? macroArguments(node, call) : argumentsOf(call);
  const subject = subjectOf(call.receiver);
  if (!subject && call.receiver && callOf(call.receiver)) return false;
  const operands = [...(subject ? [subject] : []), ...given].filter((one, index) => index > 0 || one.text() !== "t");
  // JUnit 4 takes its message first.
  const hasMessage =
    METHOD_CALLS.has(kindOf(node)) &&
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
  let sides: readonly SgNode[] = ASSERT_STATEMENTS.has(kindOf(node)) ? partsOf(node) : [];
  if (operation) sides = /^[=!]=$/.test(operation.operator) ? [operation.left, operation.right] : [];
  else if (call && MACROS.has(kindOf(node))) sides = macroArguments(node, call);
  else if (call) sides = [subjectOf(call.receiver) ?? [], argumentsOf(call)].flat();
  const computed = sides.map((side) => locals(side)).filter((side) => scalarOf(side) === undefined);
  if (new Set(computed.map((side) => side.text())).size < computed.length) return true;
  return computed.some((side) => operationOf(side) && comparesWithItself(side, locals));
}

/** In C++ and Python, `expect(condition)` is somebody's own assertion. */
const isJestStyle = (node: SgNode) => METHOD_CALLS.has(kindOf(node)) || kindOf(node.field("arguments")) === "arguments";
