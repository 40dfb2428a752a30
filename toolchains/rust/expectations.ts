import {
  type Expectation,
  isSurelyReached,
  nodesOf,
  replacing,
  type SgNode,
  spanOf,
  type TestSyntax,
  wrongNumber,
  wrongString,
} from "forge-agent/kit";
import { attributesOf, itemsOf, lastOf } from "./inline.js";

const FLOW = { through: ["expression_statement", "block", "unsafe_block"], exits: ["return_expression"] };
/** What certainly gives another value for another literal. */
const CONSTRUCTORS = new Set(["Some", "Ok", "Err", "vec", "to_string", "to_owned", "String", "from"]);

/** A macro's arguments are only tokens to the grammar, so they are split at the commas. */
function argumentsOf(macro: SgNode): SgNode[][] {
  const parts: SgNode[][] = [[]];
  for (const token of macro.children().at(-1)?.children().slice(1, -1) ?? [])
    if (token.text() === ",") parts.push([]);
    else parts.at(-1)?.push(token);
  return parts;
}

const leavesOf = (tokens: SgNode[]): SgNode[] =>
  tokens.flatMap((token) => (token.is("token_tree") ? leavesOf(token.children()) : token));

/** The first literal of a value that is written out in full, made wrong. */
function wrongValue(tokens: SgNode[] = []): Omit<Expectation, "form"> | undefined {
  const leaves = leavesOf(tokens);
  const isWrittenOut = leaves.every(
    (leaf) =>
      String(leaf.kind()).endsWith("_literal") ||
      CONSTRUCTORS.has(leaf.text()) ||
      /^([()[\],!&.-]+|::)$/.test(leaf.text()),
  );
  const literal = isWrittenOut ? leaves.find((leaf) => String(leaf.kind()).endsWith("_literal")) : undefined;
  if (literal?.is("boolean_literal")) return { ...replacing(literal, `${literal.text() !== "true"}`), weak: true };
  const text = literal && (literal.text().startsWith('"') ? wrongString(literal.text()) : wrongNumber(literal.text()));
  return literal && text ? replacing(literal, text) : undefined;
}

export function expectations({ node }: TestSyntax): Expectation[] {
  const body = node.field("body");
  const item = itemsOf(node.parent()).find((one) => one.node.id() === node.id());
  const attributes = item ? attributesOf(item) : [];
  if (!body || !attributes.includes("test") || attributes.includes("should_panic")) return [];
  const found = nodesOf(body, "macro_invocation").flatMap((macro): (Expectation & { last?: boolean })[] => {
    const form = lastOf(macro.field("macro"));
    if (!/^assert(_eq|_ne)?$/.test(form) || !isSurelyReached(macro, body, FLOW)) return [];
    const [left = [], right] = argumentsOf(macro);
    const wrong = form === "assert_eq" && (wrongValue(right) ?? wrongValue(left));
    if (wrong) return [{ ...wrong, form }];
    // If no value can be changed and still compile, the same macro is given values that can't satisfy it.
    const impossible = { assert: "0 == 37", assert_eq: "0, 37", assert_ne: "37, 37" }[form];
    const call = `${macro.field("macro")?.text()}!(${impossible})`;
    return [{ ...spanOf(macro), text: `{ ${macro.text()}; ${call} }`, form, last: true }];
  });
  return [...found.filter(({ last }) => !last), ...found.filter(({ last }) => last)];
}
