// What dialects have in common.
import { nodesOf, type SgNode } from "../syntax.js";
import type { Declaration, Mutation, Splice } from "./dialect.js";
import { replacing, spanOf } from "./text.js";

/** The nodes of these kinds that have a `name` field, as declarations. Those of `valueKinds` stand for values. */
export const declarationsOf = (root: SgNode, kinds: string[], valueKinds: string[] = []): Declaration[] =>
  nodesOf(root, ...kinds, ...valueKinds).flatMap((node) => {
    const nameNode = node.field("name");
    return nameNode ? [{ node, nameNode, isValue: valueKinds.includes(String(node.kind())) }] : [];
  });

/**
 * Whether `node` runs whenever `body` does: only nodes of the kinds in `through` lie between them, and no node of the
 * kinds in `exits` comes first.
 */
export function isSurelyReached(node: SgNode, body: SgNode, flow: { through: string[]; exits: string[] }): boolean {
  for (let outer = node.parent(); outer?.id() !== body.id(); outer = outer.parent())
    if (!outer || !flow.through.includes(String(outer.kind()))) return false;
  const { start } = spanOf(node);
  return flow.exits.length === 0 || nodesOf(body, ...flow.exits).every((exit) => spanOf(exit).start >= start);
}

/** Large enough that a counter won't reach it in a second run, and small enough to fit the same type. */
const DISTANCE = 37n;

/** A different decimal literal of the same type. Returns undefined for a literal that is too large or unusual. */
export function wrongNumber(literal: string): string | undefined {
  const [, sign, whole, rest] =
    literal.match(/^(-?)(0|[1-9]\d{0,6})((?:\.\d*)?(?:_?[iuf]\d+|[iu]size|[lLuUfFdDn]*))$/) ?? [];
  if (whole === undefined) return undefined;
  const value = BigInt(whole);
  return `${sign}${value > DISTANCE ? value - DISTANCE : value + DISTANCE}${rest}`;
}

/**
 * A different string literal with the same quotes. Returns undefined for a literal that doesn't end in a plain quote.
 */
export function wrongString(literal: string): string | undefined {
  const closing = literal.match(/("""|'''|["'`])$/)?.[0];
  if (!closing || /^\w*R"/.test(literal)) return undefined;
  return `${literal.slice(0, -closing.length)}~wrong~${closing}`;
}

/** The edit that changes a string or number literal, for grammars whose string kinds end in `string_literal`. */
export function wrongLiteral(node: SgNode | null | undefined): Splice | undefined {
  const isString = String(node?.kind()).endsWith("string_literal");
  const text = node && (isString ? wrongString(node.text()) : wrongNumber(node.text()));
  return node && text ? replacing(node, text) : undefined;
}

const SWAPS: Record<string, string> = {
  "==": "!=",
  "!=": "==",
  "===": "!==",
  "!==": "===",
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "%": "*",
  "+=": "-=",
  "-=": "+=",
  "&&": "||",
  "||": "&&",
};

/**
 * Mutations that replace the operator in each node of these kinds with its opposite. `more` adds or overrides pairs.
 */
export const swapOperators = (root: SgNode, kinds: string[], more: Record<string, string> = {}): Mutation[] =>
  nodesOf(root, ...kinds)
    .flatMap((node) => node.children().filter((child) => !child.isNamed()))
    .flatMap((operator) => {
      const swapped = more[operator.text()] ?? SWAPS[operator.text()];
      return swapped ? [replacing(operator, swapped)] : [];
    });

const FLIPS: Record<string, string> = { true: "false", false: "true", True: "False", False: "True" };

/** Mutations that flip each boolean of these kinds, and add one to each plain integer. */
export const flipLiterals = (root: SgNode, kinds: string[]): Mutation[] =>
  nodesOf(root, ...kinds).flatMap((node) => {
    const text = node.text();
    const flipped = /^(0|[1-9]\d{0,8})$/.test(text) ? `${Number(text) + 1}` : FLIPS[text];
    return flipped ? [replacing(node, flipped)] : [];
  });
