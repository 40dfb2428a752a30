import {
  childrenOfKind,
  type FunctionSyntax,
  fieldNode,
  fieldText,
  insertAt,
  kindOf,
  type MarkedFile,
  type MarkerSyntax,
  namedChildren,
  nodesOf,
  type SgNode,
  type Splice,
  spanOf,
} from "forge-agent/kit";

const HAS_DEFAULT =
  /^(\(\)|bool|char|[iuf](\d+|size)|String|&('\w+ )?(str|\[.*\])|(\w+::)*(Option|Vec|VecDeque|(Hash|BTree)(Map|Set))<.*>)$/s;

const functions = (root: SgNode): FunctionSyntax[] =>
  nodesOf(root, "function_item").flatMap((node) => {
    const body = node.field("body");
    const scope = node.parent()?.parent();
    const owner = fieldText(scope, kindOf(scope) === "impl_item" ? "type" : "name");
    const isUnmarkable = childrenOfKind(node, "function_modifiers").some((words) => /\bconst\b/.test(words.text()));
    return body ? [{ node, body, name: fieldText(node, "name"), owner, isUnmarkable }] : [];
  });

/** A block outside a function, or in a constant, is worked out at compile time. */
function runsAtRunTime(node: SgNode): boolean {
  const scopes = ["function_item", "const_item", "static_item", "const_block", "array_type", "type_arguments"];
  return kindOf(node.ancestors().find((outer) => scopes.includes(kindOf(outer)))) === "function_item";
}

const isStatement = (node: SgNode): boolean => !/^(label|(inner_)?attribute_item)$/.test(kindOf(node));

/** An attribute stands beside its statement, and must stay there. */
function insertBefore(statement: SgNode, code: string): Splice {
  let first = statement;
  for (const before of statement.prevAll()) {
    if (kindOf(before) === "attribute_item") first = before;
    else if (!kindOf(before).endsWith("comment")) break;
  }
  return insertAt(spanOf(first).start, `${code} `);
}

/** It names `std` for itself, which a `no_std` crate doesn't. */
const marker = (index: number, { marks }: MarkedFile): string =>
  `#[allow(warnings, unused_extern_crates, unused_qualifications, unused_results)] let () = { extern crate std as forge_std; ` +
  `static ONCE: forge_std::sync::Once = forge_std::sync::Once::new(); ` +
  `ONCE.call_once(|| { forge_std::fs::File::create("${marks}${index}").unwrap(); }); };`;

/** Undefined for a type that may have no default. */
function defaultOf(type: SgNode | null | undefined): string | undefined {
  if (!type || HAS_DEFAULT.test(type.text())) return "Default::default()";
  if (!/^(\w+::)*Result\b/.test(type.text())) return undefined;
  const inner = defaultOf(namedChildren(fieldNode(type, "type_arguments"))[0]);
  return inner && `Ok(${inner})`;
}

export const markers: MarkerSyntax = {
  functions,
  blocks: (root) =>
    nodesOf(root, "block")
      .filter(runsAtRunTime)
      .map((block) => namedChildren(block).filter(isStatement)),
  marker,
  exits: ["return_expression", "try_expression", "break_expression", "continue_expression"],
  insertBefore,
  bareBranches: (root) =>
    nodesOf(root, "match_arm")
      .flatMap((arm) => fieldNode(arm, "value") ?? [])
      .filter((value) => kindOf(value) !== "block" && runsAtRunTime(value)),
  earlyReturn({ node }) {
    const value = defaultOf(fieldNode(node, "return_type"));
    return value && `if true { return ${value}; }`;
  },
  placeholder: /^((unimplemented|unreachable|panic)!|(Ok\(\(\)\)|None|let _ = \w+;)$)/,
  platformCheck: /\bcfg!/,
  conditionalCode: (root) =>
    nodesOf(root, "attribute_item", "inner_attribute_item")
      .filter((attribute) => /^#!?\[cfg\((?!test\))/.test(attribute.text()))
      .flatMap((attribute) =>
        kindOf(attribute) === "attribute_item"
          ? (attribute.nextAll().find((next) => isStatement(next) && !kindOf(next).endsWith("comment")) ?? [])
          : (attribute.parent() ?? []),
      )
      .map(spanOf),
};
