import {
  childrenOfKind,
  fieldNode,
  fieldText,
  type GraphAdapter,
  kindOf,
  namedChildren,
  nodesOf,
  type SgNode,
  stringValue,
} from "forge-agent/kit";
import { importsAny, kindByName } from "#kit";
import { createResolver } from "./resolve-imports.js";

const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"];
const LOADERS = ["import", "require", "vi.importActual", "jest.requireActual", "import.meta.glob", "require.context"];
const STARTING_MODULES = ["child_process", "worker_threads", "execa", "zx", "cross-spawn", "tinyexec", "shelljs"];
const BROWSERS = ["playwright", "@playwright/", "puppeteer", "cypress"];

const loadsOf = (root: SgNode): (string | undefined)[] =>
  root
    .findAll({ rule: { kind: "call_expression", has: { field: "function", any: LOADERS.map(named) } } })
    .map((call) => stringValue(namedChildren(fieldNode(call, "arguments"))[0]));
const named = (name: string) => ({ regex: `^${name.replaceAll(".", "\\.")}$` });

/** As in `export { a }` and `module.exports = { a }`. */
const separateExports = (root: SgNode): string[] =>
  childrenOfKind(root, "export_statement", "expression_statement")
    .filter((statement) => !fieldNode(statement, "declaration"))
    .filter((statement) => ["export", "module.exports"].some((start) => statement.text().startsWith(start)))
    .flatMap((statement) => nodesOf(statement, "identifier", "shorthand_property_identifier"))
    .map((name) => name.text());

const adapter: GraphAdapter = {
  declarations: {
    function_declaration: "function",
    generator_function_declaration: "function",
    function_signature: "function",
    method_definition: "function",
    assignment_expression: "function",
    class_declaration: "type",
    abstract_class_declaration: "type",
    interface_declaration: "type",
    type_alias_declaration: "type",
    enum_declaration: "type",
    variable_declarator: "variable",
    enum_assignment: "member",
    property_identifier: "member",
    literal_type: "member",
  },
  bodies: ["statement_block", "arrow_function", "object", "object_type", "interface_body", "arguments"],
  readSymbol(node, owner) {
    const exported = owner?.exported ?? false;
    const value = fieldNode(node, "value");
    switch (kindOf(node)) {
      case "property_identifier":
        return kindOf(node.parent()) === "enum_body" ? { name: node.text(), exported } : undefined;
      case "literal_type": {
        const [literal] = namedChildren(node);
        const holder = node.ancestors().find((around) => kindOf(around) !== "union_type");
        const isCase = kindOf(node.parent()) === "union_type" && kindOf(holder) === "type_alias_declaration";
        return isCase ? { name: stringValue(literal) ?? "", exported, value: literal } : undefined;
      }
      case "assignment_expression": {
        const left = fieldNode(node, "left");
        const isExport = ["exports", "module.exports"].includes(fieldText(left, "object"));
        const right = fieldNode(node, "right");
        const kind = FUNCTIONS.includes(kindOf(right)) ? "function" : "constant";
        return isExport ? { name: fieldText(left, "property"), exported: true, kind, value: right } : undefined;
      }
    }
    if (kindOf(fieldNode(node, "name")).endsWith("pattern")) return undefined;
    const name = fieldText(node, "name");
    const isPrivate = name.startsWith("#") || childrenOfKind(node, "accessibility_modifier")[0]?.text() === "private";
    if (owner) return { name, exported: exported && !isPrivate, value };
    const isVariable = kindOf(node) === "variable_declarator";
    const statement = isVariable ? node.parent() : node;
    const kind = FUNCTIONS.includes(kindOf(value)) ? "function" : kindByName(name);
    return {
      name,
      exported: kindOf(statement?.parent()) === "export_statement",
      ...(isVariable && { kind, value: kindOf(value) === "as_expression" ? namedChildren(value)[0] : value }),
    };
  },
  separateExports,
  imports: (root) => [
    ...nodesOf(root, "import_statement", "export_statement", "import_require_clause").flatMap((node) => {
      const from = stringValue(fieldNode(node, "source"));
      const names = from ? nodesOf(node, "import_specifier", "export_specifier") : [];
      return from ? { from, names: names.map((one) => fieldText(one, "name")) } : [];
    }),
    ...loadsOf(root).flatMap((from) => (from ? { from } : [])),
    // A path given to a worker, a mock or a loader.
    ...nodesOf(root, "arguments")
      .flatMap((list) => stringValue(list.child(1)) ?? [])
      .flatMap((from) => (from.startsWith("./") || from.startsWith("../") ? { from, guess: true } : [])),
  ],
  switchKind: "switch_statement",
  switchLabels: (node) => namedChildren(fieldNode(node, "body")).map((arm) => fieldNode(arm, "value")),
  traits: (root, { imports }) => ({
    loadsAnything: loadsOf(root).includes(undefined),
    startsPrograms: importsAny(imports, [...STARTING_MODULES.flatMap((name) => [name, `node:${name}`]), ...BROWSERS]),
    hasInlineTests: childrenOfKind(root, "if_statement").some((node) =>
      fieldText(node, "condition").includes("import.meta.vitest"),
    ),
    isEntryPoint: kindOf(root.child(0)) === "hash_bang_line",
  }),
  createResolver,
};

export default adapter;
