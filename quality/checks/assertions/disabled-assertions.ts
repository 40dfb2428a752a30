// The ways to keep an assertion from running, or from being heard.
import { kindOf, type SgNode } from "#syntax";
import { truthOf } from "../syntax/constants.js";
import { bindingOf, partsOf, returnedBy, unwrap } from "../syntax/expressions.js";
import type { Locals } from "./locals.js";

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
  if (kindOf(handler) === "except_clause") return /^except\s*:|\b(Base)?Exception\b|AssertionError/.test(caught);
  // In JavaScript a handler names no type, and takes everything.
  return /^catch\s*(\(\s*\w+\s*(:\s*\w+\s*)?\))?\s*$|\b(Throwable|Error|Assertion\w*Error)\b/.test(caught);
}

export function swallows(node: SgNode): boolean {
  const text = node.text();
  if (kindOf(node) === "with_statement")
    return /^with [\w.]*suppress\([^)]*\b(AssertionError|(Base)?Exception)\b/.test(text);
  if (/^(let _\w* = )?[\w:]*catch_unwind\(/.test(text))
    return (
      /\)(\.ok\(\))?;?$/.test(text) && !/\)\s*\.(unwrap|expect)\w*\([^()]*\);?$/.test(text) && !/^let _\w/.test(text)
    );
  return /\.catch\(\s*\(?\w*\)?\s*=>\s*\{\s*\}\s*\)$/.test(text);
}

export function isNeverCalled(definition: SgNode): boolean {
  const name = definition.field("name")?.text();
  return name !== undefined && definition.parent()?.text().split(name).length === 2;
}
