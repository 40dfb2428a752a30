import { kindOf, type SgNode } from "#syntax";
import { BINDINGS, BLOCKS, CALLS, COMMENTS, kindsInAnyLanguage, MEMBERS, METHOD_CALLS, RETURNS } from "./grammar.js";

const WRAPPERS = kindsInAnyLanguage("wrappers");
const NEGATIONS = kindsInAnyLanguage("negations");
const CASTS = kindsInAnyLanguage("casts");
const OPERATIONS = kindsInAnyLanguage("binaryOperations");
const DECLARATIONS = kindsInAnyLanguage("declarations");

/** Each call into the native tree costs as much as parsing half a line, so a node keeps its answers. */
type CachingNode = SgNode & { knownParts?: SgNode[] };

/** A node's named children, without comments. */
export function partsOf(node: CachingNode): readonly SgNode[] {
  node.knownParts ??= node.namedChildren().filter((part) => !COMMENTS.has(kindOf(part)));
  return node.knownParts;
}

/** Text with no white space, so that layout makes no difference. */
export const withoutWhitespace = (text: string): string => text.replace(/\s+/g, "");

/** The lower-case words of a name or a sentence, however they are joined. */
export const wordsOf = (text: string): string[] =>
  (text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());

/** The names and keywords in a piece of code. */
export const namesOf = (code: string): string[] => code.match(/[\w$]+/g) ?? [];

/** The expression inside parentheses, casts and a statement of its own. */
export function unwrap(node: SgNode): SgNode {
  const kind = kindOf(node);
  if (!WRAPPERS.has(kind) && !CASTS.has(kind)) return node;
  const [inner, more] = partsOf(node);
  return inner && (!more || CASTS.has(kind)) ? unwrap(inner) : node;
}

/** The statements of a block, or a lone statement as a list. */
export function statementsOf(node: SgNode): readonly SgNode[] {
  if (!BLOCKS.has(kindOf(node))) return [node];
  const parts = partsOf(node);
  return parts.length === 1 && parts[0] ? statementsOf(parts[0]) : parts;
}

/** What a `return` statement returns: null for a bare one, undefined for any other statement. */
export function returnedBy(statement: SgNode): SgNode | null | undefined {
  const node = unwrap(statement);
  return RETURNS.has(kindOf(node)) ? (partsOf(node)[0] ?? null) : undefined;
}

export interface Operation {
  left: SgNode;
  /** Spelt as in C: `&&` for `and`, `==` for `===` and `is`. */
  operator: string;
  right: SgNode;
}

const SPELLINGS: Record<string, string> = { and: "&&", or: "||", "===": "==", is: "==", "!==": "!=", "is not": "!=" };

export function operationOf(node: SgNode): Operation | undefined {
  if (!OPERATIONS.has(kindOf(node))) return undefined;
  const [left, sign, right, more] = node.children().filter((part) => !COMMENTS.has(kindOf(part)));
  if (!left || !sign || !right || more) return undefined;
  const operator = kindOf(sign);
  return { left: unwrap(left), operator: SPELLINGS[operator] ?? operator, right: unwrap(right) };
}

/** What `!` or `not` is applied to. */
export function negated(node: SgNode): SgNode | undefined {
  const kind = kindOf(node);
  const isNegation = NEGATIONS.has(kind) || (kind === "unary_expression" && kindOf(node.child(0)) === "!");
  const operand = isNegation ? partsOf(node)[0] : undefined;
  return operand && unwrap(operand);
}

export interface Call {
  /** The last name of what is called: `equal` for `assert.equal` and for `std::equal`. */
  name: string;
  receiver?: SgNode;
  /** The arguments' list, or a Rust macro's tokens. */
  list?: SgNode;
}

export function callOf(node: SgNode): Call | undefined {
  const kind = kindOf(node);
  if (!CALLS.has(kind)) return undefined;
  if (METHOD_CALLS.has(kind)) {
    const [name, receiver, list] = ["name", "object", "arguments"].map((field) => node.field(field) ?? undefined);
    return { name: name?.text() ?? "", receiver, list };
  }
  const parts = node.namedChildren();
  const [callee] = parts;
  const list = parts.length > 1 ? parts.at(-1) : undefined;
  if (!callee || !MEMBERS.has(kindOf(callee)))
    return { name: callee?.text().split("::<")[0]?.split("<")[0]?.split("::").at(-1) ?? "", list };
  const member = callee.namedChildren();
  return { name: member.at(-1)?.text() ?? "", receiver: member[0], list };
}

export const argumentsOf = ({ list }: Call): SgNode[] => (list ? partsOf(list).map(unwrap) : []);

/** The name and the value of an assignment or a declaration. */
export function bindingOf(statement: SgNode): { name: string; value: SgNode } | undefined {
  const outer = unwrap(statement);
  const node = DECLARATIONS.has(kindOf(outer)) ? partsOf(outer).at(-1) : outer;
  if (!node || !BINDINGS.has(kindOf(node))) return undefined;
  // `n += 1` gives no value of its own.
  if (/^[^:]=$|^..=$/.test(node.field("operator")?.text() ?? "")) return undefined;
  const target = node.field("left") ?? node.field("name") ?? node.field("pattern") ?? node.field("declarator");
  const value = node.field("right") ?? node.field("value");
  return target && value ? { name: target.text().replace(/^[*&\s]+|\[.*/gs, ""), value: unwrap(value) } : undefined;
}
