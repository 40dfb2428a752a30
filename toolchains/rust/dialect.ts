import {
  type Dialect,
  declarationsOf,
  flipLiterals,
  nodesOf,
  replacing,
  type SgNode,
  swapOperators,
  type TestSyntax,
} from "forge-agent/kit";
import { expectations } from "./expectations.js";
import { examplesIn, inlineTests, isTest, itemsOf } from "./inline.js";
import { mergeRunner, runnerOnBase } from "./manifest.js";
import { markers } from "./markers.js";
import { roleOf } from "./project.js";

const testsIn = (parent: SgNode | null, scope: string[]): TestSyntax[] =>
  itemsOf(parent).flatMap((item) => {
    const { node, start } = item;
    const nameNode = node.field("name");
    if (nameNode && node.is("mod_item")) return testsIn(node.field("body"), [...scope, nameNode.text()]);
    return nameNode && isTest(item) ? [{ name: nameNode.text(), scope, node, start, nameNode }] : [];
  });

const dialect: Dialect = {
  roleOf,
  tests: (root) => testsIn(root, []),
  expectations,
  declarations: (root) =>
    declarationsOf(
      root,
      [
        "function_item",
        "function_signature_item",
        "struct_item",
        "enum_item",
        "trait_item",
        "type_item",
        "macro_definition",
      ],
      ["const_item", "static_item", "field_declaration", "enum_variant"],
    ),
  mutations: (root) => [
    ...swapOperators(root, ["binary_expression", "compound_assignment_expr"]),
    ...flipLiterals(root, ["boolean_literal", "integer_literal"]),
  ],
  markers,
  restOf({ name, scope }, id) {
    const path = `::${[...scope, name].join("::")}`;
    const at = `${id}::`.lastIndexOf(`${path}::`);
    return at < 0 || id.includes("/doc::") ? undefined : id.slice(at + path.length);
  },
  inlineTests: (root) => inlineTests(root),
  // To the grammar a doc example is a comment, so its names are renamed here.
  relink: (root, _path, { names, modules }) =>
    examplesIn(nodesOf(root, "line_comment"))
      .flat()
      .map((line) =>
        replacing(
          line,
          line
            .text()
            .replace(/"(?:\\.|[^"\\])*"|[\p{L}\p{N}_]+/gu, (word) => names.get(word) ?? modules.get(word) ?? word),
        ),
      ),
  mergeRunner,
  runnerOnBase,
};

export default dialect;
