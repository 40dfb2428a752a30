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
import {
  foldersAbove,
  type ImportedName,
  importsAny,
  indexBy,
  kindByName,
  nearestTo,
  pathSuffixes,
  withoutExtension,
} from "#kit";

const LOADERS = ["import_module", "__import__", "spec_from_file_location", "iter_modules", "walk_packages", "exec"];
const LOADING_MODULES = ["runpy", "django", "stevedore", "pkg_resources"];
const STARTING_MODULES = ["subprocess", "pexpect", "multiprocessing", "playwright", "selenium"];
const STARTERS = ["system", "popen", "create_subprocess_exec", "create_subprocess_shell", "runpytest"];
const ENUMS = ["Enum", "Flag"];

const plainName = (node: SgNode) => (fieldNode(node, "name") ?? node).text();
const calls = (root: SgNode, names: string[]) =>
  nodesOf(root, "call").some((call) => {
    const callee = fieldNode(call, "function");
    return names.includes((fieldNode(callee, "attribute") ?? callee)?.text() ?? "");
  });

function alternatives(pattern: SgNode): (SgNode | null)[] {
  const parts = namedChildren(pattern);
  if (["case_pattern", "union_pattern"].includes(kindOf(pattern)))
    return parts.length > 0 ? parts.flatMap(alternatives) : [null];
  // A bare name takes any value.
  return kindOf(pattern) === "dotted_name" && parts.length === 1 ? [null] : [pattern];
}

const adapter: GraphAdapter = {
  declarations: { function_definition: "function", class_definition: "type", assignment: "variable" },
  bodies: ["function_definition", "lambda"],
  readSymbol(node, owner) {
    const named = fieldNode(node, "name") ?? fieldNode(node, "left");
    if (!named || kindOf(named) !== "identifier") return undefined;
    const name = named.text();
    const exported = (!name.startsWith("_") || name === "__init__") && owner?.exported !== false;
    if (kindOf(node) !== "assignment") return { name, exported };
    const isMember = !name.startsWith("_") && ENUMS.some((base) => owner?.signature.includes(`${base})`));
    const kind = isMember ? "member" : kindByName(name);
    return { name, exported, kind, value: fieldNode(node, "right") };
  },
  imports: (root) =>
    nodesOf(root, "import_statement", "import_from_statement", "string").flatMap((node): ImportedName[] => {
      if (kindOf(node) === "string") {
        // Plugins, patches and settings name modules in strings.
        const from = stringValue(node)?.split(":")[0] ?? "";
        return from.includes(".") && from.length < 120 && !from.includes(" ") ? [{ from, guess: true }] : [];
      }
      const names = node.fieldChildren("name" as never).map(plainName);
      const from = fieldText(node, "module_name");
      return from ? [{ from, names }] : names.map((name) => ({ from: name }));
    }),
  switchKind: "match_statement",
  switchLabels: (node) =>
    childrenOfKind(fieldNode(node, "body"), "case_clause")
      .flatMap((clause) => childrenOfKind(clause, "case_pattern"))
      .flatMap(alternatives),
  traits: (root, { imports }) => ({
    loadsAnything: importsAny(imports, LOADING_MODULES) || calls(root, LOADERS),
    startsPrograms: importsAny(imports, STARTING_MODULES) || calls(root, STARTERS),
    hasInlineTests: nodesOf(root, "string_content").some((text) => text.text().includes(">>> ")),
    isEntryPoint: childrenOfKind(root, "if_statement").some((node) =>
      fieldText(node, "condition").includes("__main__"),
    ),
  }),

  async createResolver(outlines) {
    const moduleOf = (path: string) =>
      posix.basename(withoutExtension(path)) === "__init__" ? posix.dirname(path) : withoutExtension(path);
    const exactly = indexBy(outlines.keys(), (path) => [moduleOf(path)]);
    const ending = indexBy(outlines.keys(), (path) => pathSuffixes(moduleOf(path)));
    const beside = (path: string, name: string) =>
      foldersAbove(path)
        .map((folder) => posix.join(folder, name))
        .filter((file) => outlines.has(file));
    // An absolute import starts from a folder that is not itself a package.
    const isImportable = (file: string, module: string) =>
      !outlines.has(posix.join(moduleOf(file).slice(0, -module.length), "__init__.py"));

    return (path, { imports }) => {
      const uses: string[] = [];
      const mayUse = [...beside(path, "__init__.py"), ...beside(path, "conftest.py").filter(() => isTestLike(path))];
      for (const { from, names = [], guess } of imports) {
        const parts = from.split(".");
        const dots = [...from].findIndex((letter) => letter !== ".");
        const level = dots < 0 ? from.length : dots;
        const module = parts.filter(Boolean).join("/");
        const wanted = [module, ...names.map((name) => posix.join(module, name))];
        if (guess) mayUse.push(...parts.flatMap((_, at) => ending(parts.slice(0, at + 1).join("/"))));
        else if (level > 0)
          uses.push(...wanted.flatMap((one) => exactly(posix.join(path, "../".repeat(level), one, "."))));
        else
          for (const one of wanted) {
            const importable = ending(one).filter((file) => isImportable(file, one));
            uses.push(...nearestTo(path, importable));
            mayUse.push(...ending(one));
          }
      }
      return { uses, mayUse };
    };
  },
};

const isTestLike = (path: string): boolean => posix.basename(path).includes("test");

export default adapter;
