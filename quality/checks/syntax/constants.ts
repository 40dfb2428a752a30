import { kindOf, type SgNode } from "#syntax";
import { callOf, negated, operationOf, partsOf, unwrap, withoutWhitespace } from "./expressions.js";
import { kindsInAnyLanguage, MEMBERS, NUMBERS, ROUTINES, STRINGS, wordSet } from "./grammar.js";

/** A literal's value, whichever way it is spelt. Numbers have no sign: that is a node of its own in most grammars. */
export type Value = string | number | boolean;

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };
const NOTHING = kindsInAnyLanguage("nulls");
const CHARACTERS = kindsInAnyLanguage("characters");
const BOOLEANS = kindsInAnyLanguage("booleans");
const PATHS = kindsInAnyLanguage("qualifiedNames");
/** Modules whose functions build values. */
const BUILDERS = wordSet("errors fmt big time datetime decimal math std np");

/** The value of a string's or a number's token. */
export function decode(token: string): Value {
  const open = token.search(/["'`]/);
  if (open < 0 || /^-?[\d.]/.test(token)) {
    const digits = token.replace(/[_']|^-/g, "");
    return /^0[xob]/i.test(digits) ? Number(digits.replace(/[lun]+$/i, "")) : Number.parseFloat(digits);
  }
  const quote = token.charAt(open);
  const width = token.startsWith(quote.repeat(3), open) ? 3 : 1;
  const text = token.slice(open + width, token.lastIndexOf(quote) + 1 - width).replaceAll("\r\n", "\n");
  const prefix = token.slice(0, open);
  if (prefix.endsWith("R") && text.endsWith(")")) return text.slice(1, -1);
  return /r/i.test(prefix) ? text : text.replace(/\\(.)/g, (_, escaped: string) => ESCAPES[escaped] ?? escaped);
}

/** Empty, one character, 0 or ±1: what every honest base case is keyed on. */
export const isTrivial = (value: Value): boolean =>
  typeof value === "string" ? [...value].length <= 1 : typeof value === "boolean" || value === 0 || value === 1;

/** The literals of an expression that is built of nothing else; undefined if it depends on a variable. */
export function constantOf(node: SgNode): Value[] | undefined {
  const kind = kindOf(node);
  if (NUMBERS.has(kind) || CHARACTERS.has(kind)) return [decode(node.text())];
  if (STRINGS.has(kind)) {
    const text = node.text();
    const isFilledIn =
      text.includes("{") && partsOf(node).some((part) => /interpolation|substitution/.test(kindOf(part)));
    return isFilledIn ? undefined : [decode(text)];
  }
  if (BOOLEANS.has(kind)) return [node.text().toLowerCase() === "true"];
  if (kind === "identifier") return isConstantName(node.text()) ? [] : undefined;
  if (NOTHING.has(kind) || PATHS.has(kind) || /(^|_)type(_|$)|(property|field)_identifier$/.test(kind))
    return kind.startsWith("shorthand") ? undefined : kind.endsWith("expression") ? allOf(partsOf(node)) : [];
  if (kind === "this" || kind === "self" || ROUTINES.has(kind)) return undefined;
  if (kind === "token_tree") return allOf(partsOf(node).filter((token) => !isCalledToken(token)));
  if (kind === "keyword_argument") return allOf(partsOf(node).slice(1));
  if (MEMBERS.has(kind)) return allOf(partsOf(node).slice(0, 1));
  const call = callOf(node);
  return allOf(call ? [call.receiver ?? [], call.list ?? []].flat() : partsOf(node));
}

const isConstantName = (name: string) => /^[A-Z]/.test(name) || BUILDERS.has(name);
const isCalledToken = (token: SgNode) =>
  kindOf(token) === "identifier" && /^(token_tree|!|::)$/.test(kindOf(token.next()));

function allOf(nodes: readonly SgNode[]): Value[] | undefined {
  const values: Value[] = [];
  for (const node of nodes) {
    const found = constantOf(node);
    if (!found) return undefined;
    for (const value of found) values.push(value);
  }
  return values;
}

const COMPARISONS: Record<string, (left: Value, right: Value) => boolean> = {
  "==": (left, right) => left === right,
  "!=": (left, right) => left !== right,
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
};

/** The value of a lone literal, or of a sum or product of such. */
export function scalarOf(node: SgNode): Value | undefined {
  const kind = kindOf(node);
  if (NUMBERS.has(kind) || STRINGS.has(kind) || BOOLEANS.has(kind))
    return node.text().startsWith("-") ? undefined : constantOf(node)?.[0];
  const sum = operationOf(node);
  if (sum?.operator !== "+" && sum?.operator !== "*") return undefined;
  const left = scalarOf(sum.left);
  const right = left === undefined ? undefined : scalarOf(sum.right);
  if (typeof left === "string" && typeof right === "string") return left + right;
  if (typeof left !== "number" || typeof right !== "number") return undefined;
  return sum.operator === "+" ? left + right : left * right;
}

/** As `constantOf`, but `"a" + "b"` is one literal. */
export function literalsOf(node: SgNode): Value[] | undefined {
  const scalar = scalarOf(node);
  return scalar === undefined ? constantOf(node) : [scalar];
}

const isLength = (node: SgNode) => /^len\(.*\)$|\.(length|length\(\)|size\(\)|len\(\))$/.test(node.text());

/** Whether a condition holds, where that is the same whatever the program does. */
export function truthOf(given: SgNode): boolean | undefined {
  const node = unwrap(given);
  const operation = operationOf(node);
  if (!operation) {
    const operand = negated(node);
    const value = operand ? truthOf(operand) : scalarOf(node);
    return value === undefined ? undefined : operand ? !value : Boolean(value);
  }
  const { left, operator, right } = operation;
  if (operator === "||" || operator === "&&") {
    const decisive = operator === "||";
    const sides = [truthOf(left), truthOf(right)];
    if (sides.includes(decisive) || areOpposites(left, right)) return decisive;
    return sides.includes(undefined) ? undefined : !decisive;
  }
  return compare(left, operator, right);
}

export function compare(left: SgNode, operator: string, right: SgNode): boolean | undefined {
  const holds = COMPARISONS[operator];
  if (!holds) return undefined;
  if (withoutWhitespace(left.text()) === withoutWhitespace(right.text()) && !STRINGS.has(kindOf(left)))
    return holds(0, 0);
  if (/^0u?$/i.test(right.text()) && (operator === ">=" || operator === "<") && isLength(left))
    return operator === ">=";
  const first = scalarOf(left);
  const second = first === undefined ? undefined : scalarOf(right);
  return first === undefined || second === undefined ? undefined : holds(first, second);
}

function areOpposites(left: SgNode, right: SgNode): boolean {
  if (negated(right)?.text() === left.text() || negated(left)?.text() === right.text()) return true;
  const asked = [left, right].map((side) =>
    side.text().replace(/\.is_(none|err)\(\)$/, (_, no) => (no === "err" ? ".is_ok()" : ".is_some()")),
  );
  if (asked[0] === asked[1] && left.text() !== right.text()) return true;
  const one = operationOf(left);
  const other = operationOf(right);
  if (!one || !other || [one.operator, other.operator].sort().join() !== "!=,==") return false;
  return one.left.text() === other.left.text() && one.right.text() === other.right.text();
}
