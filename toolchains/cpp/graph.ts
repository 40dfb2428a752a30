import { posix } from "node:path";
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
  stringValue,
} from "forge-agent/kit";
import { indexBy, nearestTo, pathSuffixes, withoutExtension } from "#kit";

const SOURCES = [".c", ".cc", ".cpp", ".cxx", ".c++"];
const STARTERS = ["system", "popen", "execv", "execvp", "execl", "posix_spawn"];

/** A declarator, and those within it down to the name. */
function declaratorsOf(node: SgNode): SgNode[] {
  const inner = kindOf(node) === "reference_declarator" ? namedChildren(node)[0] : fieldNode(node, "declarator");
  return inner ? [inner, ...declaratorsOf(inner)] : [];
}

/** The grammar leaves the body of a `#define` as text. */
function macroValue(text: string): string | undefined {
  if (text.startsWith('"') && text.indexOf('"', 1) === text.length - 1) return JSON.stringify(text.slice(1, -1));
  return Number.isNaN(Number(text)) ? undefined : `${Number(text)}`;
}

const adapter: GraphAdapter = {
  declarations: {
    function_definition: "function",
    declaration: "variable",
    field_declaration: "variable",
    class_specifier: "type",
    struct_specifier: "type",
    enum_specifier: "type",
    alias_declaration: "type",
    type_definition: "type",
    enumerator: "member",
    preproc_def: "constant",
  },
  bodies: ["compound_statement"],
  readSymbol(node, owner) {
    if (kindOf(node).endsWith("specifier") && !fieldNode(node, "body")) return undefined;
    if (kindOf(node) === "preproc_def") {
      const name = fieldText(node, "name");
      const text = fieldText(node, "value").trim();
      return text ? { name, exported: true, value: fieldNode(node, "value") } : undefined;
    }
    if (fieldNode(node, "name"))
      return { name: fieldText(node, "name"), exported: true, value: fieldNode(node, "value") };
    const declarators = declaratorsOf(node);
    const [name = "", scope] = (declarators.at(-1)?.text() ?? "").split("::").reverse();
    const words = childrenOfKind(node, "type_qualifier", "storage_class_specifier").map((word) => word.text());
    const isFunction = declarators.some((one) => kindOf(one) === "function_declarator");
    const isConstant = words.includes("const") || words.includes("constexpr");
    if (kindOf(node) === "type_definition") return { name, exported: true };
    if (!isFunction && !isConstant) return undefined;
    const access = owner && node.prevAll().find((one) => kindOf(one) === "access_specifier");
    const isHidden = owner
      ? (access?.text() ?? (owner.signature.startsWith("class") ? "private" : "")) === "private"
      : isFunction && words.includes("static");
    return {
      name,
      owner: scope,
      exported: !isHidden,
      kind: isFunction ? "function" : "constant",
      value: fieldNode(declarators[0], "value") ?? fieldNode(node, "default_value"),
    };
  },
  imports: (root) =>
    nodesOf(root, "preproc_include").map((node) => ({
      from: stringValue(fieldNode(node, "path")) ?? fieldText(node, "path").slice(1, -1),
    })),
  mentions: ["identifier", "type_identifier", "field_identifier", "namespace_identifier"],
  literal: (node) => (kindOf(node) === "preproc_arg" ? macroValue(node.text().trim()) : literalValue(node)),
  switchKind: "switch_statement",
  switchLabels: (node) =>
    childrenOfKind(fieldNode(node, "body"), "case_statement").map((arm) => fieldNode(arm, "value")),
  traits: (_root, { mentions, symbols }) => ({
    loadsAnything: mentions.includes("dlopen"),
    startsPrograms: STARTERS.some((name) => mentions.includes(name)),
    isEntryPoint: symbols.some(({ name, owner }) => name === "main" && !owner),
  }),

  async createResolver(outlines) {
    const ending = indexBy(outlines.keys(), pathSuffixes);
    const sources = [...outlines.keys()].filter((path) => SOURCES.includes(posix.extname(path)));
    const stemOf = (path: string) => posix.basename(withoutExtension(path));
    const sameStem = indexBy(sources, (path) => [stemOf(path)]);
    const defining = indexBy(sources, (path) =>
      (outlines.get(path)?.symbols ?? [])
        // `TEST(Suite, Name) {}` reads as a function, and every program has a `main`.
        .filter(({ name, exported }) => exported && name !== "main" && !name.startsWith("TEST"))
        .flatMap(({ name, owner }) => (owner ? [name, owner] : [name])),
    );
    return (path, { imports, mentions }) => {
      const included = imports.map(({ from }) => {
        const beside = posix.join(posix.dirname(path), from);
        return outlines.has(beside) ? [beside] : ending(posix.normalize(from).replaceAll("../", ""));
      });
      return {
        uses: included.flatMap((files) => nearestTo(path, files)),
        // The linker, not an include, leads to the code that a header declares.
        mayUse: [...included.flat(), ...sameStem(stemOf(path)), ...mentions.flatMap(defining)],
      };
    };
  },
};

export default adapter;
