import { posix } from "node:path";
import { childrenOfKind, fieldNode, fieldText, kindOf, namedChildren, nodesOf, type SgNode } from "forge-agent/kit";
import { type Exports, foldersAbove, type Reference, type ReferenceRules, stringsAt } from "#kit";
import { pathsOf } from "./graph.js";
import { parseManifest } from "./project.js";

/** Any other attribute may be a macro that declares items. */
const BUILT_IN_ATTRIBUTE =
  /^#\[(cfg|derive|doc|allow|warn|deny|expect|inline|must_use|repr|deprecated|non_exhaustive|test|path)\b/;
/** The module of a `mod name;` declaration is written so. */
const DECLARED = "mod ";

function exportsOf(root: SgNode): Exports {
  const items = namedChildren(root);
  const uses = childrenOfKind(root, "use_declaration");
  // An exported macro belongs to the crate's root, wherever it is written.
  const declared = items.filter((item) => kindOf(item) !== "macro_definition").map((item) => fieldText(item, "name"));
  const imported = uses.flatMap((use) => pathsOf(fieldNode(use, "argument")));
  const aliases = uses.flatMap((use) => nodesOf(use, "use_as_clause")).map((clause) => fieldText(clause, "alias"));
  const names = [
    ...declared,
    ...aliases,
    ...imported.map(
      (path) =>
        path
          .replace(/::self$/, "")
          .split("::")
          .at(-1) ?? "",
    ),
  ];
  const isOpen =
    names.includes("*") ||
    childrenOfKind(root, "macro_invocation", "expression_statement", "foreign_mod_item", "extern_crate_declaration")
      .length > 0 ||
    childrenOfKind(root, "attribute_item").some((attribute) => !BUILT_IN_ATTRIBUTE.test(attribute.text()));
  // A derive macro names what it adds after the type, as in `OrderBuilder`.
  const types = root.text().includes("derive(") ? childrenOfKind(root, "struct_item", "enum_item") : [];
  const stems = types.map((type) => fieldText(type, "name"));
  return { names: names.filter(Boolean), mayHave: (name) => isOpen || stems.some((stem) => name.startsWith(stem)) };
}

function referencesIn(root: SgNode): Reference[] {
  const hasOwnPaths = /\bpath\s*=/.test(
    childrenOfKind(root, "attribute_item")
      .map((node) => node.text())
      .join(),
  );
  const modules = childrenOfKind(root, "mod_item")
    .filter((node) => !fieldNode(node, "body") && !hasOwnPaths)
    .map((node) => ({ module: DECLARED + fieldText(node, "name"), node }));
  const paths = nodesOf(root, "use_declaration", "scoped_identifier", "scoped_type_identifier").flatMap((node) =>
    (kindOf(node) === "use_declaration" ? pathsOf(fieldNode(node, "argument")) : [node.text()]).flatMap((path) => {
      const steps = path.split("::");
      return steps.slice(1).map((name, at) => ({ module: steps.slice(0, at + 1).join("::"), name, node }));
    }),
  );
  return [...modules, ...paths.filter(({ name }) => name !== "*")];
}

export default {
  exportsOf,
  referencesIn,
  createResolver(tree) {
    const filesAt = (path: string) => [`${path}.rs`, `${path}/mod.rs`].filter(tree.has);
    /** A file that no `mod` declares is never compiled. */
    async function isDeclared(file: string): Promise<boolean> {
      const path = file.replace(/(\/mod)?\.rs$/, "");
      const [folder, name] = [posix.dirname(path), posix.basename(path)];
      const roots = ["lib.rs", "main.rs"].map((root) => posix.join(folder, root));
      const parents = await tree.readAll([...filesAt(folder), ...roots]);
      return roots.includes(file) || parents.some((text) => text?.includes(`mod ${name};`));
    }
    return async (module, from) => {
      if (module.startsWith(DECLARED)) {
        // The file may be a crate's root, whose modules lie beside it.
        const homes = [posix.dirname(from), from.slice(0, -".rs".length)];
        return homes.flatMap((home) => filesAt(posix.join(home, module.slice(DECLARED.length))));
      }
      const top = foldersAbove(from).find((folder) => tree.has(posix.join(folder, "Cargo.toml")));
      if (!top) return undefined;
      const manifest = parseManifest(await tree.read(posix.join(top, "Cargo.toml")));
      const [library] = [...stringsAt(manifest, "lib", "name"), ...stringsAt(manifest, "package", "name")];
      const source = posix.join(top, "src");
      const [first, ...steps] = module.split("::");
      const isInCrate = first === "crate" && from.startsWith(`${source}/`) && !from.startsWith(`${source}/bin/`);
      if (!isInCrate && first !== library?.replaceAll("-", "_")) return undefined;
      if (isInCrate && !(await isDeclared(from))) return undefined;
      const roots = (isInCrate ? ["lib.rs", "main.rs"] : ["lib.rs"]).map((name) => posix.join(source, name));
      const files = steps.length > 0 ? filesAt(posix.join(source, ...steps)) : roots.filter(tree.has);
      // A step with no file may be a type or an inline module. If it is gone, its parent lacks the name.
      return files.length > 0 ? files : undefined;
    };
  },
} satisfies ReferenceRules;
