import { posix } from "node:path";
import { childrenOfKind, fieldText, kindOf, namedChildren, nodesOf, type SgNode } from "forge-agent/kit";
import { indexBy, linesAddedTo, pathSuffixes, type Reference, type ReferenceRules } from "#kit";

const TYPES = ["class", "interface", "enum", "record", "annotation_type"].map((kind) => `${kind}_declaration`);
const MEMBERS = ["method_declaration", "variable_declarator", "enum_constant"];
/** The source sets that the test run compiles. */
const COMPILED = /(^|\/)src\/(main|test)\//;
const BUILD_FILE = /(pom\.xml|\.gradle(\.kts)?|\.versions\.toml)$/;

const declaredIn = (root: SgNode, kinds: string[]) => nodesOf(root, ...kinds).map((node) => fieldText(node, "name"));

function referencesIn(root: SgNode, path: string): Reference[] {
  if (COMPILED.test(path)) return [];
  const declarations = childrenOfKind(root, "import_declaration");
  const imports = declarations.flatMap((node): Reference[] => {
    const [, module, name] =
      namedChildren(node)[0]
        ?.text()
        .match(/^((?:[a-z_]\w*\.)+[A-Z]\w*)(?:\.(\w+))?/) ?? [];
    return module ? [{ module, name, node }] : [];
  });
  const ownPackage = namedChildren(childrenOfKind(root, "package_declaration")[0]).at(-1)?.text();
  const ownTypes = declaredIn(root, TYPES);
  const classNamed = (name: string) => {
    if (ownTypes.includes(name) || !/^[A-Z]\w*$/.test(name)) return undefined;
    const imported = imports.find(({ module }) => module.endsWith(`.${name}`))?.module;
    const mayBeImported = declarations.some((node) => node.text().includes("*") || node.text().includes(`.${name};`));
    return imported ?? (mayBeImported || !ownPackage ? undefined : `${ownPackage}.${name}`);
  };
  const uses = nodesOf(root, "type_identifier", "method_invocation", "field_access").flatMap((node): Reference[] => {
    if (kindOf(node.parent()) === "scoped_type_identifier") return [];
    const module = classNamed(fieldText(node, "object") || node.text());
    return module ? [{ module, name: fieldText(node, "name") || fieldText(node, "field") || undefined, node }] : [];
  });
  return [...imports, ...uses];
}

export default {
  referencesIn,
  exportsOf(root) {
    // Members may be inherited, implied, or added by an annotation processor.
    const isOpen = /\b(extends|implements|enum|record|lombok)\b/.test(root.text());
    return { names: declaredIn(root, [...TYPES, ...MEMBERS]), mayHave: () => isOpen };
  },
  createResolver(tree, change) {
    const sources = tree.paths.filter((path) => /\.(java|kt|groovy|scala)$/.test(path));
    const byClass = indexBy(sources, (path) => pathSuffixes(path.replace(/\.\w+$/, "")));
    // A new dependency or generator may now supply the class.
    const hasNewSettings = linesAddedTo(change, BUILD_FILE) !== "";
    return async (module) => {
      const path = module.replaceAll(".", "/");
      if (byClass(path).length > 0) return byClass(path);
      const declaration = new RegExp(`\\b(class|interface|enum|record|object) ${posix.basename(path)}\\b`);
      const mayHaveMoved = change.files.some(
        ({ path: file, after }) => posix.dirname(file).endsWith(posix.dirname(path)) && declaration.test(after ?? ""),
      );
      return hasNewSettings || mayHaveMoved ? undefined : [];
    };
  },
} satisfies ReferenceRules;
