import { nodesOf, type SgNode, spanOf } from "forge-agent/kit";
import type { InlineTests } from "#kit";

/** An item, with the attributes and comments that come before it. The grammar has those as its siblings. */
export interface Item {
  node: SgNode;
  start: number;
  attributes: SgNode[];
  comments: SgNode[];
}

export function itemsOf(scope: SgNode | null): Item[] {
  const items: Item[] = [];
  let leading: SgNode[] = [];
  for (const node of scope?.children().filter((child) => child.isNamed()) ?? []) {
    if (node.is("attribute_item") || String(node.kind()).endsWith("comment")) {
      leading.push(node);
      continue;
    }
    const attributes = leading.filter((one) => one.is("attribute_item"));
    items.push({
      node,
      start: spanOf(attributes[0] ?? node).start,
      attributes: attributes.flatMap((one) => one.find({ rule: { kind: "attribute" } }) ?? []),
      comments: leading.filter((one) => one.is("line_comment") && one.field("outer")),
    });
    leading = [];
  }
  return items;
}

/** The last part of a path such as `tokio::test`. */
export const lastOf = (path: SgNode | null): string => (path?.field("name") ?? path)?.text() ?? "";
export const attributesOf = ({ attributes }: Item): string[] => attributes.map((one) => lastOf(one.child(0)));

export const isTest = (item: Item): boolean =>
  item.node.is("function_item") &&
  attributesOf(item).some((name) => /^(\w+_)?test$|^(rstest|test_case|quickcheck|proptest)$/.test(name));

/** `cfg(test)`, or `cfg(all(…))` with `test` among the rest. */
function needsTest(condition: SgNode | null): boolean {
  const words = condition?.children() ?? [];
  return words.some(
    (word, index) => word.text() === "test" || (word.text() === "all" && needsTest(words[index + 1] ?? null)),
  );
}

const ASSERTION = /^((debug_)?assert(_eq|_ne)?|panic|unreachable|matches)$/;

/** It takes the place of one of the standard macros by which tests fail. */
export const shadowsAssertion = (node: SgNode): boolean =>
  node.is("macro_definition")
    ? ASSERTION.test(node.field("name")?.text() ?? "")
    : node.is("use_declaration") &&
      nodesOf(node, "use_as_clause").some((clause) => ASSERTION.test(clause.field("alias")?.text() ?? ""));

export const isTestCode = (item: Item): boolean =>
  isTest(item) ||
  shadowsAssertion(item.node) ||
  item.attributes.some((one) => lastOf(one.child(0)) === "cfg" && needsTest(one.field("arguments"))) ||
  (item.node.is("mod_item") && /^tests?$/.test(lastOf(item.node)) && itemsOf(item.node.field("body")).some(isTest));

const RUST_FENCE = /^(rust|ignore\S*|should_panic|no_run|compile_fail|edition\d+|E\d+|test_harness|standalone_crate)?$/;

/** The runs of doc comments that are Rust examples, each with its fences. */
export function examplesIn(comments: SgNode[]): SgNode[][] {
  const examples: SgNode[][] = [];
  let open: { fence: string; lines: SgNode[] } | undefined;
  for (const comment of comments) {
    const [, fence, tags = ""] = (comment.field("doc")?.text() ?? "").trim().match(/^(`{3,}|~{3,})([^`]*)$/) ?? [];
    open?.lines.push(comment);
    if (open && fence?.startsWith(open.fence) && !tags) open = undefined;
    else if (!open && fence) {
      open = { fence, lines: [comment] };
      if (tags.split(/[\s,]+/).every((tag) => RUST_FENCE.test(tag))) examples.push(open.lines);
    }
  }
  return examples;
}

/** Test items and doc examples, wherever they lie among the product's items. */
export function inlineTests(scope: SgNode | null, owner = ""): InlineTests[] {
  const docs = (comments: SgNode[], key: string) =>
    examplesIn(comments).map((lines): InlineTests => {
      const last = lines.at(-1) as SgNode;
      // Up to what follows, so that it can be put before any item, line break and all.
      return {
        key,
        start: spanOf(lines[0] ?? last).start,
        end: last.next() ? spanOf(last.next() as SgNode).start : spanOf(last).end,
        attached: true,
      };
    });
  const inner = scope?.children().filter((node) => node.is("line_comment") && node.field("inner")) ?? [];
  return [
    ...docs(inner, `${owner} docs`),
    ...itemsOf(scope).flatMap((item): InlineTests[] => {
      const { node, start } = item;
      const name = (node.field("name") ?? node.field("type") ?? node.field("argument"))?.text() ?? "";
      const path = `${owner} ${node.kind()} ${name}`;
      if (isTestCode(item)) return [{ key: path, start, end: spanOf(node).end, attached: owner !== "" }];
      const key = `${path} doc`;
      const isPublic = node.child(0)?.is("visibility_modifier");
      // An empty place, for an example that only the other side has.
      const spare = isPublic ? [{ key, start: spanOf(node).start, end: spanOf(node).start, attached: true }] : [];
      const body = node.field("body");
      return [...docs(item.comments, key), ...spare, ...(body?.is("declaration_list") ? inlineTests(body, path) : [])];
    }),
  ];
}
