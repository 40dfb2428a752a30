import {
  type Declaration,
  type Dialect,
  declarationsOf,
  flipLiterals,
  type Mutation,
  namedChildren,
  nodesOf,
  replacing,
  type SgNode,
  spanOf,
  swapOperators,
} from "forge-agent/kit";
import type { InlineTests } from "#kit";
import { expectations } from "./expectations.js";
import { globalSideEffects } from "./global-side-effects.js";
import { roleOf } from "./layout.js";
import { markers } from "./markers.js";
import { boundBy, scopeOf } from "./nodes.js";
import { relink } from "./relink.js";
import { mergeRunner, testPatterns } from "./runner-settings.js";
import { testsIn } from "./tests.js";

function declarations(root: SgNode): Declaration[] {
  const assigned = nodesOf(root, "assignment").flatMap((node) => {
    const left = node.field("left");
    const isField = left?.is("attribute") && left.field("object")?.text() === "self";
    const isLocal = scopeOf(node)?.is("function_definition");
    const nameNode = isField ? left?.field("attribute") : left?.is("identifier") && !isLocal ? left : undefined;
    return nameNode ? [{ node, nameNode, isValue: true }] : [];
  });
  const parameters = nodesOf(root, "parameters")
    .flatMap(namedChildren)
    .flatMap((node) => {
      const nameNode = node.is("identifier") ? node : namedChildren(node)[0];
      return nameNode?.is("identifier") ? [{ node, nameNode, isValue: true }] : [];
    });
  const imported = nodesOf(root, "import_from_statement")
    .flatMap((statement) => namedChildren(statement).slice(1))
    .flatMap((node) => {
      const nameNode = boundBy(node);
      return nameNode ? [{ node, nameNode, isImport: true }] : [];
    });
  return [
    ...declarationsOf(root, ["function_definition", "class_definition"]),
    ...assigned,
    ...parameters,
    ...imported,
  ];
}

/** The text of each docstring that has examples, which pytest or doctest may run. */
const inlineTests = (root: SgNode): InlineTests[] =>
  root.findAll({ rule: { kind: "string_content", regex: ">>> " } }).flatMap((content) => {
    const [, statement, ...outer] = content.ancestors();
    const names = outer.flatMap((node) => node.field("name")?.text() ?? []);
    return statement?.is("expression_statement")
      ? [{ ...spanOf(content), key: names.join(" in "), attached: true }]
      : [];
  });

const mutations = (root: SgNode): Mutation[] => [
  ...swapOperators(root, ["binary_operator", "comparison_operator", "boolean_operator", "augmented_assignment"], {
    and: "or",
    or: "and",
    in: "not in",
    "not in": "in",
    is: "is not",
    "is not": "is",
    "//": "*",
    "**": "*",
  }),
  ...flipLiterals(root, ["true", "false", "integer"]),
  ...nodesOf(root, "not_operator").map((node) => replacing(node, node.field("argument")?.text() ?? "")),
  ...nodesOf(root, "return_statement")
    .flatMap(namedChildren)
    .filter((value) => !["none", "true", "false"].includes(String(value.kind())))
    .map((value) => replacing(value, "None")),
  ...nodesOf(root, "raise_statement").map((node) => replacing(node, "pass")),
];

export default {
  roleOf,
  tests: (root) => testsIn(root, []),
  expectations,
  declarations,
  mutations,
  markers,
  relink,
  inlineTests,
  mergeRunner,
  testPatterns,
  globalSideEffects,
} satisfies Dialect;
