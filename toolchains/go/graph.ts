import { posix } from "node:path";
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
import { importsAny, indexBy } from "#kit";

/** A constant with no value repeats the one before it, type and all. */
function typeOfConstant(spec: SgNode): string {
  const given = fieldNode(spec, "value") ? spec : spec.prevAll().find((one) => fieldNode(one, "value"));
  return kindOf(fieldNode(given, "type")) === "type_identifier" ? fieldText(given, "type") : "";
}

const BASIC_TYPES = ["string", "bool", "byte", "rune", "int", "uint", "float"];
const isBasic = (type: string) =>
  BASIC_TYPES.some((basic) => ["", "8", "16", "32", "64"].some((bits) => type === basic + bits));

const adapter: GraphAdapter = {
  declarations: {
    function_declaration: "function",
    method_declaration: "function",
    type_spec: "type",
    type_alias: "type",
    const_spec: "constant",
    var_spec: "variable",
  },
  bodies: ["block"],
  readSymbol(node) {
    const name = fieldText(node, "name");
    if (name === "_") return undefined;
    const initial = name.slice(0, 1);
    const declared = { name, exported: initial !== initial.toLowerCase(), value: fieldNode(node, "value")?.child(0) };
    const receiver = fieldNode(node, "receiver");
    if (receiver) return { ...declared, owner: nodesOf(receiver, "type_identifier")[0]?.text() };
    const type = kindOf(node) === "const_spec" ? typeOfConstant(node) : "";
    return type && !isBasic(type) ? { ...declared, kind: "member", owner: type } : declared;
  },
  imports: (root) => nodesOf(root, "import_spec").map((spec) => ({ from: stringValue(fieldNode(spec, "path")) ?? "" })),
  mentions: ["identifier", "type_identifier", "field_identifier"],
  switchKind: "expression_switch_statement",
  switchLabels: (node) =>
    childrenOfKind(node, "expression_case", "default_case").flatMap((arm): (SgNode | null)[] =>
      kindOf(arm) === "default_case" ? [null] : namedChildren(fieldNode(arm, "value")),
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

  async createResolver(outlines, tree) {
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
        hasUnresolvedImport: modules.length === 0,
      };
    };
  },
};

export default adapter;
