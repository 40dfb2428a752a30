import { posix } from "node:path";
import { nodesOf, type SgNode } from "../../syntax.js";
import {
  childrenOfKind,
  type Dialect,
  importsAny,
  kindOf,
  namedChildren,
  partOf,
  stringOf,
  textAt,
} from "../dialect.js";
import { indexBy } from "../paths.js";

/** A constant with no value repeats the one before it, type and all. */
function typeOfConstant(spec: SgNode): string {
  const given = partOf(spec, "value") ? spec : spec.prevAll().find((one) => partOf(one, "value"));
  return kindOf(partOf(given, "type")) === "type_identifier" ? textAt(given, "type") : "";
}

const BASIC_TYPES = ["string", "bool", "byte", "rune", "int", "uint", "float"];
const isBasic = (type: string) =>
  BASIC_TYPES.some((basic) => ["", "8", "16", "32", "64"].some((bits) => type === basic + bits));

export const go: Dialect = {
  declarations: {
    function_declaration: "function",
    method_declaration: "function",
    type_spec: "type",
    type_alias: "type",
    const_spec: "constant",
    var_spec: "variable",
  },
  bodies: ["block"],
  declared(node) {
    const name = textAt(node, "name");
    if (name === "_") return undefined;
    const initial = name.slice(0, 1);
    const declared = { name, exported: initial !== initial.toLowerCase(), value: partOf(node, "value")?.child(0) };
    const receiver = partOf(node, "receiver");
    if (receiver) return { ...declared, owner: nodesOf(receiver, "type_identifier")[0]?.text() };
    const type = kindOf(node) === "const_spec" ? typeOfConstant(node) : "";
    return type && !isBasic(type) ? { ...declared, kind: "member", owner: type } : declared;
  },
  imports: (root) => nodesOf(root, "import_spec").map((spec) => ({ from: stringOf(partOf(spec, "path")) ?? "" })),
  mentions: ["identifier", "type_identifier", "field_identifier"],
  switchKind: "expression_switch_statement",
  labels: (node) =>
    childrenOfKind(node, "expression_case", "default_case").flatMap((arm): (SgNode | null)[] =>
      kindOf(arm) === "default_case" ? [null] : namedChildren(partOf(arm, "value")),
    ),
  traits(root, { imports, symbols }) {
    const namespace = namedChildren(childrenOfKind(root, "package_clause")[0])[0]?.text();
    return {
      namespace,
      loadsAnything: imports.some(({ from }) => from === "plugin"),
      startsPrograms: importsAny(imports, ["os/exec", "github.com/rogpeppe/go-internal/testscript"]),
      isEntryPoint: namespace === "main" && symbols.some(({ name, owner }) => name === "main" && !owner),
    };
  },

  async linker(outlines, tree) {
    const manifests = tree.paths.filter((path) => posix.basename(path) === "go.mod");
    const modules = (await tree.readAll(manifests)).map((text, index) => {
      const line = text?.split("\n").find((one) => one.trim().startsWith("module")) ?? "";
      const name = line.trim().slice("module".length).split("//")[0]?.trim().replaceAll('"', "");
      return { name, folder: posix.dirname(manifests[index] ?? "") };
    });
    const inFolder = indexBy(outlines.keys(), (path) => [posix.dirname(path)]);
    const isTest = (path: string) => path.endsWith("_test.go");
    const foldersOf = (from: string) =>
      modules.flatMap(({ name, folder }) =>
        name && `${from}/`.startsWith(`${name}/`) ? posix.join(folder, from.slice(name.length), ".") : [],
      );

    return (path, { imports, mentions }) => {
      const imported = imports.map(({ from }) =>
        foldersOf(from)
          .flatMap(inFolder)
          .filter((file) => !isTest(file)),
      );
      const siblings = inFolder(posix.dirname(path)).filter((file) => isTest(path) || !isTest(file));
      const names = new Set(mentions);
      const isNamed = (file: string) =>
        outlines.get(file)?.symbols.some(({ name, kind, owner }) => names.has(name) && (!owner || kind === "member"));
      return {
        // A package that is imported for what it does at start has no file that is named.
        uses: [
          ...imported.flatMap((files) => (files.some(isNamed) ? files.filter(isNamed) : files)),
          ...siblings.filter(isNamed),
        ],
        mayUse: [...imported.flat(), ...siblings],
        isLost: modules.length === 0,
      };
    };
  },
};
