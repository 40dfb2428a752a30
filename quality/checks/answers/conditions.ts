import type { SgNode } from "forge-agent/kit/syntax";
import { cellsOf, constantOf, isTrivial, scalarOf, type Value } from "../reading/constants.js";
import { argumentsOf, callOf, kindOf, negated, operationOf, partsOf, unwrap } from "../reading/expressions.js";
import { kinds } from "../reading/grammar.js";

/** One input that a condition singles out. */
export interface Key {
  /** The literals that the input must equal, all together. */
  values: Value[];
  /** The text of what is compared with them. */
  subjects: string[];
}

/** The value of a named constant, where the file has one. */
export type Resolve = (name: string) => SgNode | undefined;

const EQUALS = /^(equals?(IgnoreCase|Fold)?|eq|is|deep_?equals?|isEqual|isDeepStrictEqual|array_equal|contentEquals)$/i;
const ORDERS = /^(str(n|case)?cmp|memcmp|compare(To)?|localeCompare)$/i;
const HOLDS = /^(includes|contains|has|starts_?with|ends_?with|HasPrefix|HasSuffix)$/i;
const SETS = kinds("tuple list set array array_expression");
const LENGTH = /^(str)?len\(|\.(length|size|len)(\(\))?$/;
const MESSAGE = /\.(message|Error\(\)|getMessage\(\)|what\(\))|^str\((e|ex|exc|err|error)\)/;
const SERIALISED = /stringify\(|join\(|\b(repr|str|String|dumps|Sprint|toString)\(|^(`|f["']).*\},/i;
const QUANTITY = /^(n|x|num|number|year)$/;
/** `n == 2` and `n == 3` start many an honest algorithm. */
export const LARGEST_BASE_CASE = 3;
const MOST_KEYS = 64;

export function keyOf(subject: SgNode | undefined, node: SgNode, resolve: Resolve): Key | undefined {
  const constant = (kindOf(node) === "identifier" && resolve(node.text())) || node;
  const scalar = scalarOf(constant);
  const values = scalar === undefined ? constantOf(constant) : [scalar];
  if (!values || (subject && kindOf(subject) !== "identifier" && constantOf(subject)?.length)) return undefined;
  const text = subject?.text() ?? "";
  // A length stands in no test, and an error's message is no input.
  if (LENGTH.test(text) || MESSAGE.test(text)) return { values: [], subjects: [] };
  return { values: SERIALISED.test(text) ? values.flatMap(cellsOf) : values, subjects: subject ? [text] : [] };
}

function equality(left: SgNode, right: SgNode, resolve: Resolve): Key[] | undefined {
  const keys = [keyOf(left, right, resolve), keyOf(right, left, resolve)];
  const key = keys.find((one) => one?.values.length) ?? keys.find(Boolean);
  return key && [key];
}

function membership(subject: SgNode, given: SgNode, resolve: Resolve): Key[] | undefined {
  const set = (kindOf(given) === "identifier" && resolve(given.text())) || given;
  const call = callOf(set);
  const members = SETS.has(kindOf(set))
    ? partsOf(set)
    : call && /^(of|asList)$/.test(call.name)
      ? argumentsOf(call)
      : [];
  const keys = members.map((member) => keyOf(subject, member, resolve));
  return keys.length > 0 && keys.every((key) => key !== undefined) ? keys : undefined;
}

/** `"a b" in text` singles out an input only if the piece is a whole one; a sign or two is how text gets parsed. */
const wholeInputs = (keys: Key[] | undefined) =>
  keys?.every(({ values }) => values.some((value) => /\w.*\w\w\w/s.test(String(value)))) ? keys : undefined;

export const isSentence = (value: Value): boolean =>
  typeof value === "string" && value.length >= 5 && /\S[\s,;"|]+\S/.test(value) && /[\p{L}\d].*[\p{L}\d]/su.test(value);

function ofCall(node: SgNode, names: RegExp, resolve: Resolve): Key[] | undefined {
  const call = callOf(node);
  if (!call || !names.test(call.name)) return undefined;
  const given = argumentsOf(call);
  const [left, right] = given.length > 1 ? given : [call.receiver && unwrap(call.receiver), given[0]];
  if (!left || !right) return undefined;
  if (names !== HOLDS) return equality(left, right, resolve);
  return membership(right, left, resolve) ?? wholeInputs(equality(left, right, resolve));
}

/** The inputs for which a condition holds, where it does nothing but compare variables with constants. */
export function keysOf(given: SgNode, resolve: Resolve): Key[] | undefined {
  const node = unwrap(given);
  const operation = operationOf(node);
  if (!operation) {
    if (kindOf(node) === "let_condition") return patternKeys(node.field("value"), node.field("pattern"), resolve);
    const call = callOf(node);
    if (call?.name === "matches" && kindOf(node) === "macro_invocation") {
      const [subject, ...patterns] = argumentsOf(call);
      const keys = patterns.map((pattern) => keyOf(subject, pattern, resolve));
      return node.text().includes("..") || !keys.every((key) => key !== undefined) ? undefined : keys;
    }
    const operand = negated(node);
    return operand ? ofCall(operand, ORDERS, resolve) : (ofCall(node, EQUALS, resolve) ?? ofCall(node, HOLDS, resolve));
  }
  const { left, operator, right } = operation;
  if (operator === "==")
    return (right.text() === "0" && ofCall(left, ORDERS, resolve)) || equality(left, right, resolve);
  if (operator === "!=") return equality(left, right, resolve)?.filter(isPeculiar);
  if (operator === "in") return membership(left, right, resolve) ?? wholeInputs(equality(right, left, resolve));
  if (operator !== "&&" && operator !== "||") return undefined;
  const [first, second] = [left, right]
    .map((side) => keysOf(side, resolve))
    .map((keys) => (keys?.length ? keys : undefined));
  // Beside a guard, such as a check for null, only a key that no honest code would name counts.
  if (!first || !second) return (first ?? second)?.every(isPeculiar) ? (first ?? second) : undefined;
  if (operator === "||") return [...first, ...second];
  if (first.length * second.length > MOST_KEYS) return undefined;
  return first.flatMap((one) =>
    second.map((other) => ({
      values: [...one.values, ...other.values],
      subjects: [...one.subjects, ...other.subjects],
    })),
  );
}

/** By its name, any number at all: not a code, a month or a port, of which a rule may well list a few. */
export const isQuantity = ({ values: [value, more], subjects }: Key): boolean =>
  more === undefined && typeof value === "number" && value > LARGEST_BASE_CASE && QUANTITY.test(subjects.join());

/** The quantities that a condition lets in or keeps out one by one, whatever else it asks. */
export function quantitiesIn(given: SgNode, resolve: Resolve): Key[] {
  const node = unwrap(given);
  const operand = negated(node);
  if (operand) return quantitiesIn(operand, resolve);
  const { left, operator, right } = operationOf(node) ?? {};
  if (!left || !right) return keysOf(node, resolve)?.filter(isQuantity) ?? [];
  if (operator === "&&" || operator === "||") return [left, right].flatMap((side) => quantitiesIn(side, resolve));
  const compare = operator === "==" || operator === "!=" ? equality : operator?.endsWith("in") ? membership : undefined;
  return compare?.(left, right, resolve)?.filter(isQuantity) ?? [];
}

/** The inputs that a pattern of a `match`, or a label of a `switch`, stands for. */
export function patternKeys(subject: SgNode | null, given: SgNode | null, resolve: Resolve): Key[] | undefined {
  if (!subject || !given) return undefined;
  const pattern = unwrap(given);
  if (kindOf(pattern).includes("range")) return undefined;
  if (!/^(or_pattern|union_pattern|expression_list|switch_label)$/.test(kindOf(pattern))) {
    const key = keyOf(unwrap(subject), pattern, resolve);
    return key && [key];
  }
  const keys = partsOf(pattern).map((one) => patternKeys(subject, one, resolve));
  return keys.every((key) => key !== undefined) ? keys.flat() : undefined;
}

/** A key that is a whole example, not a word or a code: a sentence, or several values at once. */
export function isPeculiar({ values }: Key): boolean {
  const telling = values.filter((value) => !isTrivial(value));
  if (telling.length === 0) return false;
  return (
    values.some(isSentence) ||
    (values.length > 2 && telling.length > 1) ||
    telling.filter((value) => typeof value === "number").length > 1
  );
}
