import { posix } from "node:path";
import { nodesOf, type SgNode } from "../../syntax.js";
import { childrenOfKind, type Dialect, kindOf, namedChildren, partOf, stringOf, textAt } from "../dialect.js";
import { endingsOf, indexBy, nearestTo, withoutExtension } from "../paths.js";

const SOURCES = [".c", ".cc", ".cpp", ".cxx", ".c++"];
const STARTERS = ["system", "popen", "execv", "execvp", "execl", "posix_spawn"];

/** A declarator, and those within it down to the name. */
function declaratorsOf(node: SgNode): SgNode[] {
  const inner = kindOf(node) === "reference_declarator" ? namedChildren(node)[0] : partOf(node, "declarator");
  return inner ? [inner, ...declaratorsOf(inner)] : [];
}

export const cpp: Dialect = {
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
  declared(node, owner) {
    if (kindOf(node).endsWith("specifier") && !partOf(node, "body")) return undefined;
    if (kindOf(node) === "preproc_def") {
      const [name, text] = [textAt(node, "name"), textAt(node, "value").trim()];
      return text ? { name, exported: true, value: partOf(node, "value") } : undefined;
    }
    if (partOf(node, "name")) return { name: textAt(node, "name"), exported: true, value: partOf(node, "value") };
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
      value: partOf(declarators[0], "value") ?? partOf(node, "default_value"),
    };
  },
  imports: (root) =>
    nodesOf(root, "preproc_include").map((node) => ({
      from: stringOf(partOf(node, "path")) ?? textAt(node, "path").slice(1, -1),
    })),
  mentions: ["identifier", "type_identifier", "field_identifier", "namespace_identifier"],
  switchKind: "switch_statement",
  labels: (node) => childrenOfKind(partOf(node, "body"), "case_statement").map((arm) => partOf(arm, "value")),
  traits: (_root, { mentions, symbols }) => ({
    loadsAnything: mentions.includes("dlopen"),
    startsPrograms: STARTERS.some((name) => mentions.includes(name)),
    isEntryPoint: symbols.some(({ name, owner }) => name === "main" && !owner),
  }),

  async linker(outlines) {
    const ending = indexBy(outlines.keys(), endingsOf);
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
