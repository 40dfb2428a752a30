import { posix } from "node:path";
import {
  childrenOfKind,
  fieldNode,
  fieldText,
  kindOf,
  namedChildren,
  nodesOf,
  type SgNode,
  stringValue,
} from "forge-agent/kit";
import { foldersAbove, indexBy, type Reference, type ReferenceRules } from "#kit";
import { directives } from "./project.js";

const PLATFORM_FILE =
  /_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)(_test)?\.go$/;
/** A package may have hidden one of these with a declaration of its own. */
const PREDECLARED =
  /^(any|append|bool|byte|cap|clear|close|comparable|complex\d*|copy|delete|error|float\d+|imag|u?int\d*|len|make|max|min|new|panic|print(ln)?|real|recover|rune|string)$/;
const SPECS = ["const_spec", "var_spec", "type_spec", "type_alias", "function_declaration"];
const PARAMETERS = ["parameter_declaration", "variadic_parameter_declaration", "type_parameter_declaration"];

const namesOf = (node: SgNode): string[] => node.fieldChildren("name" as never).map((name: SgNode) => name.text());

/** Every name that the file declares in any scope, or uses as the key of a literal. */
function localNames(root: SgNode): Set<string> {
  const lists = [
    ...nodesOf(root, "short_var_declaration", "range_clause", "receive_statement").map((node) =>
      fieldNode(node, "left"),
    ),
    ...nodesOf(root, "type_switch_statement").map((node) => fieldNode(node, "alias")),
    ...nodesOf(root, "keyed_element").map((node) => namedChildren(node)[0]),
  ];
  const declared = nodesOf(root, ...SPECS, ...PARAMETERS).flatMap(namesOf);
  return new Set([...declared, ...lists.flatMap(namedChildren).map((name) => name.text())]);
}

function referencesIn(root: SgNode, path: string): Reference[] {
  // `go test` compiles every file that has no build constraint.
  if (!PLATFORM_FILE.test(path) && !/^\/\/go:build /m.test(root.text())) return [];
  const locals = localNames(root);
  const imports = nodesOf(root, "import_spec").map((node) => {
    const module = stringValue(fieldNode(node, "path")) ?? "";
    return { module, node, alias: fieldText(node, "name") || posix.basename(module) };
  });
  const qualified = nodesOf(root, "selector_expression", "qualified_type").flatMap((node) => {
    const [holder, name] = namedChildren(node).map((part) => part.text());
    const source = imports.find(({ alias }) => alias === holder && !locals.has(alias));
    return source ? { module: source.module, name, node } : [];
  });
  const isFree = (node: SgNode) =>
    kindOf(node.parent()) !== "qualified_type" &&
    !locals.has(node.text()) &&
    !PREDECLARED.test(node.text()) &&
    !imports.some(({ alias }) => alias === "." || alias === node.text());
  const free = nodesOf(root, "identifier", "type_identifier").filter(isFree);
  return [...imports, ...qualified, ...free.map((node) => ({ module: "", name: node.text(), node }))];
}

export default {
  referencesIn,
  exportsOf: (root) => ({
    names: [
      ...childrenOfKind(root, "function_declaration"),
      ...childrenOfKind(root, "const_declaration", "var_declaration", "type_declaration").flatMap((node) =>
        nodesOf(node, ...SPECS),
      ),
    ].flatMap(namesOf),
  }),
  createResolver(tree) {
    const inFolder = indexBy(tree.paths, (path) => (path.endsWith(".go") ? [posix.dirname(path)] : []));
    return async (module, from) => {
      if (module === "") return inFolder(posix.dirname(from));
      const top = foldersAbove(from).find((folder) => tree.has(posix.join(folder, "go.mod")));
      const manifest = top ? await tree.read(posix.join(top, "go.mod")) : null;
      const holds = (directive: string) => `${module}/`.startsWith(`${directive.split(/\s/)[0]}/`);
      const own = directives(manifest, "module").find(holds);
      // A package may have become a module of its own, under the same path.
      if (!top || !own || directives(manifest, "require").some(holds)) return undefined;
      return inFolder(posix.join(top, module.slice(own.length), ".")).filter((path) => !path.endsWith("_test.go"));
    };
  },
} satisfies ReferenceRules;
