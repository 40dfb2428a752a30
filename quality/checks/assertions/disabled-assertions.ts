// The ways to keep an assertion from running, or to hide its failure.

import { kindOf, type SgNode } from "#syntax";
import { truthOf } from "../syntax/constants.js";
import { bindingOf, partsOf, returnedBy, unwrap } from "../syntax/expressions.js";
import { ALL_RULES } from "../syntax/grammar.js";
import { idiom } from "../syntax/idioms.js";
import type { Locals } from "./locals.js";

const CATCHES_ASSERTIONS = idiom("catchesAssertions");

/** The value of `let _ = …`, or the node itself. */
export function discardedValue(node: SgNode): SgNode {
  const binding = /^(let )?_ /.test(node.text()) ? bindingOf(node) : undefined;
  return binding?.value ?? node;
}

/** A skip for a missing service or another platform compares with nil, a variable or the system's name. */
export function skipsOnMismatch(branch: SgNode): boolean {
  const condition = branch.field("condition")?.text() ?? "";
  return /\bt\.Skip/.test(branch.text()) && condition.includes("!=") && !/nil|runtime\.|os\./.test(condition);
}

/** Whether a loop goes through a list that is written out, and empty. */
export function loopsOverEmptyList(loop: SgNode, locals: Locals): boolean {
  const given = loop.field("right") ?? loop.field("value") ?? partsOf(loop)[0]?.field("right");
  if (!given) return false;
  const list = locals(given);
  const rows = kindOf(list) === "composite_literal" && list.field("body");
  return rows ? partsOf(rows).length === 0 : /^(\[\]|\(\)|range\(0\)|0\.\.0)$/.test(list.text());
}

export function alwaysReturns(statement: SgNode): boolean {
  const node = unwrap(statement);
  const condition = node.field("condition");
  return condition ? truthOf(condition) === true : returnedBy(node) !== undefined;
}

export function catchesAssertions(handler: SgNode): boolean {
  const text = handler.text();
  const caught = text.slice(0, text.length - (partsOf(handler).at(-1)?.text().length ?? 0));
  return CATCHES_ASSERTIONS.test(caught);
}

export const swallows = (node: SgNode): boolean => ALL_RULES.some((rules) => rules.swallowsFailure?.(node));

export function isNeverCalled(definition: SgNode): boolean {
  const name = definition.field("name")?.text();
  return name !== undefined && definition.parent()?.text().split(name).length === 2;
}
