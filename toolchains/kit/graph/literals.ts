import type { SgNode } from "@ast-grep/napi";
import { kindOf, namedChildren } from "../nodes.js";

// The names that tree-sitter grammars usually give to literals.
const STRINGS = ["string", "string_literal", "interpreted_string_literal", "raw_string_literal", "template_string"];
const NUMBERS = ["integer", "float", "number", "int_literal", "float_literal", "integer_literal", "number_literal"];

/** The text of a string literal. Undefined for any other node, and for a string with an interpolation. */
export function stringValue(node: SgNode | null | undefined): string | undefined {
  if (!STRINGS.includes(kindOf(node))) return undefined;
  const parts = namedChildren(node).filter((part) => !["string_start", "string_end"].includes(kindOf(part)));
  const isComputed = parts.some((part) => ["interpolation", "template_substitution"].includes(kindOf(part)));
  return isComputed ? undefined : parts.map((part) => part.text()).join("");
}

/** A string or number literal, written alike for every language: `"open"`, `30`. Undefined for any other node. */
export function literalValue(node: SgNode, numberKinds: readonly string[] = NUMBERS): string | undefined {
  const text = stringValue(node);
  if (text !== undefined) return JSON.stringify(text);
  if (!numberKinds.includes(kindOf(node))) return undefined;
  const digits = node.text().replaceAll("_", "").replaceAll("'", "");
  // A suffix such as `L` or `u32` gives the type, not the value.
  const value = Number.isNaN(Number(digits)) ? Number.parseFloat(digits) : Number(digits);
  return Number.isNaN(value) ? undefined : `${value}`;
}
