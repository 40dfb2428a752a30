import {
  childrenOfKind,
  fieldNode,
  fieldText,
  type GraphAdapter,
  kindOf,
  literalValue,
  namedChildren,
  nodesOf,
  type SgNode,
} from "forge-agent/kit";
import { importsAny, indexBy } from "#kit";

/** These find classes by scanning for them. */
const CONTAINERS = [
  "org.springframework.",
  "io.quarkus.",
  "io.micronaut.",
  "jakarta.inject.",
  "javax.inject.",
  "io.cucumber.",
];
const NUMBERS = ["decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"];
const LOADERS = ["forName", "loadClass", "ServiceLoader"];

const modifiersOf = (node: SgNode | null) =>
  childrenOfKind(node, "modifiers").flatMap((list) => list.children().map(kindOf));

const adapter: GraphAdapter = {
  declarations: {
    class_declaration: "type",
    interface_declaration: "type",
    enum_declaration: "type",
    record_declaration: "type",
    annotation_type_declaration: "type",
    method_declaration: "function",
    constructor_declaration: "function",
    variable_declarator: "constant",
    enum_constant: "member",
  },
  bodies: ["block", "constructor_body", "object_creation_expression", "formal_parameters", "enum_constant"],
  readSymbol(node, owner) {
    const isField = kindOf(node) === "variable_declarator";
    const modifiers = modifiersOf(isField ? node.parent() : node);
    const isConstant =
      kindOf(node.parent()) === "constant_declaration" || (modifiers.includes("static") && modifiers.includes("final"));
    if (isField && !isConstant) return undefined;
    return {
      name: fieldText(node, "name"),
      exported: !modifiers.includes("private") && owner?.exported !== false,
      value: fieldNode(node, "value") ?? namedChildren(fieldNode(node, "arguments"))[0],
    };
  },
  imports: (root) =>
    childrenOfKind(root, "import_declaration").map((node) => ({ from: namedChildren(node)[0]?.text() ?? "" })),
  mentions: ["identifier", "type_identifier"],
  literal: (node) => literalValue(node, NUMBERS),
  switchKind: "switch_expression",
  switchLabels: (node) =>
    namedChildren(fieldNode(node, "body"))
      .flatMap((arm) => childrenOfKind(arm, "switch_label"))
      .flatMap((label): (SgNode | null)[] => (label.text().endsWith("default") ? [null] : namedChildren(label))),
  traits: (root, { imports, mentions, symbols }) => ({
    namespace: namedChildren(nodesOf(root, "package_declaration")[0]).at(-1)?.text() ?? "",
    loadsAnything: importsAny(imports, CONTAINERS) || LOADERS.some((name) => mentions.includes(name)),
    startsPrograms: mentions.includes("ProcessBuilder") || mentions.includes("getRuntime"),
    isEntryPoint: symbols.some(({ name, signature }) => name === "main" && signature.includes("static")),
  }),

  async createResolver(outlines) {
    const declaring = indexBy(outlines.keys(), (path) =>
      (outlines.get(path)?.symbols ?? []).flatMap(({ name, kind, owner }) => (kind === "type" && !owner ? name : [])),
    );
    return (_path, { namespace, imports, mentions }) => {
      const isVisible = (file: string, name: string) => {
        const home = outlines.get(file)?.namespace;
        return (
          home === namespace || imports.some(({ from }) => from === home || `${from}.`.startsWith(`${home}.${name}.`))
        );
      };
      return {
        uses: mentions.flatMap((name) => declaring(name).filter((file) => isVisible(file, name))),
        // A class may be named in full, or inherited, with no import.
        mayUse: mentions.flatMap(declaring),
      };
    };
  },
};

export default adapter;
