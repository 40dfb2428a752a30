import {
  type Declaration,
  type Dialect,
  declarationsOf,
  flipLiterals,
  type Mutation,
  nodesOf,
  replacing,
  type SgNode,
  spanOf,
  swapOperators,
} from "forge-agent/kit";
import { roleOf } from "../roles.js";
import { entryPoints } from "./entry-points.js";
import { expectations } from "./expectations.js";
import { markers } from "./markers.js";
import { relink } from "./relink.js";
import { mergeRunner, runnerOnBase } from "./runner-files.js";
import { testPatterns } from "./setup-files.js";
import { chainOf, declares, FUNCTIONS, isOf, restOf, testsOf } from "./tests.js";

const DEFINITIONS = [
  ...["function", "generator_function", "class", "abstract_class", "interface", "type_alias", "enum"].map(
    (kind) => `${kind}_declaration`,
  ),
  "method_definition",
];

function declarations(root: SgNode): Declaration[] {
  const assigned = (node: SgNode, nameNode: SgNode | null | undefined, value: SgNode | null): Declaration[] =>
    nameNode && isOf(nameNode, "identifier", "property_identifier")
      ? [{ node, nameNode, isValue: !isOf(value, ...FUNCTIONS, "class") }]
      : [];
  const isTopLevel = (node: SgNode) => isOf(node.parent()?.parent(), "program", "export_statement");
  const variables = nodesOf(root, "variable_declarator")
    .filter((node) => isTopLevel(node) && chainOf(node.field("value"))[0] !== "require")
    .flatMap((node) => assigned(node, node.field("name"), node.field("value")));
  // `exports.name = …` and `Type.prototype.name = …`
  const members = nodesOf(root, "assignment_expression")
    .filter((node) => isTopLevel(node) && isOf(node.field("right"), ...FUNCTIONS))
    .flatMap((node) => assigned(node, node.field("left")?.field("property"), node.field("right")));
  return [...declarationsOf(root, DEFINITIONS, ["public_field_definition"]), ...variables, ...members];
}

function mutations(root: SgNode): Mutation[] {
  const types = nodesOf(root, "literal_type").map(spanOf);
  const conditions = nodesOf(root, "if_statement", "ternary_expression").flatMap(
    (node) => node.field("condition") ?? [],
  );
  return [
    ...swapOperators(root, ["binary_expression", "augmented_assignment_expression"]),
    ...flipLiterals(root, ["true", "false", "number"]),
    ...conditions.map((node) => replacing(node, `(!(${node.text()}))`)),
  ].filter(({ start, end }) => !types.some((type) => type.start <= start && end <= type.end));
}

/** Mocha and tape load every file into one process, where a root hook or a patched module reaches all tests. */
function globalSideEffects(root: SgNode): SgNode[] {
  const locals = new Set(
    nodesOf(root, "variable_declarator", "required_parameter")
      .filter((node) => chainOf(node.field("value"))[0] !== "require")
      .map((node) => (node.field("name") ?? node.field("pattern"))?.text()),
  );
  const sources = nodesOf(root, "string_fragment").map((node) => node.text());
  if (sources.some((source) => ["node:test", "vitest", "ava", "@jest/globals"].includes(source))) return [];
  const patches = nodesOf(root, "assignment_expression").filter((node) => {
    const target = node.field("left");
    const [owner] = chainOf(isOf(target, "subscript_expression") ? (target?.field("object") ?? null) : target);
    return !isOf(target, "identifier") && owner !== "" && !locals.has(owner);
  });
  const calls = nodesOf(root, "call_expression").filter((call) => {
    const chain = chainOf(call.field("function"));
    const isAtTop = isOf(call.parent(), "expression_statement") && isOf(call.parent()?.parent(), "program");
    return (isAtTop && !declares(call)) || /^(Object|Reflect)\.(definePropert|set)/.test(chain.join("."));
  });
  return [...patches, ...calls];
}

export default {
  roleOf,
  tests: testsOf,
  restOf,
  // With no space, the marker could extend a `$name` in the title of a table's test.
  mark: ({ nameNode }, marker) => ({
    start: spanOf(nameNode).end - 1,
    end: spanOf(nameNode).end - 1,
    text: ` ${marker}`,
  }),
  expectations,
  declarations,
  mutations,
  markers,
  relink,
  mergeRunner,
  runnerOnBase,
  testPatterns,
  entryPoints,
  globalSideEffects,
} satisfies Dialect;
