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
} from "forge-agent/kit";
import { foldersAbove, indexBy, isUpperCase, withoutExtension } from "#kit";

const ROOTS = ["lib", "main", "mod"];
/** Each file in one of these is a program of its own, which no other can use. */
const PROGRAM_FOLDERS = ["tests", "benches", "examples"];
const RELATIVE_STEPS = new Map(Object.entries({ self: ".", super: ".." }));

/** Each path that a `use` brings in. */
export function pathsOf(node: SgNode | null): string[] {
  if (!node) return [];
  switch (kindOf(node)) {
    case "use_list":
      return namedChildren(node).flatMap(pathsOf);
    case "scoped_use_list":
      return pathsOf(fieldNode(node, "list")).map((rest) => `${fieldText(node, "path")}::${rest}`);
    case "use_as_clause":
      return [fieldText(node, "path")];
    default:
      return [node.text()];
  }
}

function alternatives(pattern: SgNode | null): (SgNode | null)[] {
  if (kindOf(pattern) === "or_pattern") return namedChildren(pattern).flatMap(alternatives);
  // `name @ Case` and `&Case` are that case.
  if (["captured_pattern", "reference_pattern"].includes(kindOf(pattern)))
    return alternatives(pattern?.children().at(-1) ?? null);
  const text = pattern?.text() ?? "_";
  // A name in lower case takes any value.
  const takesAll = text === "_" || (kindOf(pattern) === "identifier" && !isUpperCase(text.slice(0, 1)));
  return [takesAll ? null : (fieldNode(pattern, "type") ?? pattern)];
}

const adapter: GraphAdapter = {
  declarations: {
    function_item: "function",
    function_signature_item: "function",
    macro_definition: "function",
    struct_item: "type",
    enum_item: "type",
    union_item: "type",
    trait_item: "type",
    type_item: "type",
    const_item: "constant",
    static_item: "constant",
    enum_variant: "member",
  },
  bodies: ["block"],
  readSymbol(node, owner) {
    const implemented = fieldNode(node.parent()?.parent(), "type");
    const isInImpl = kindOf(node.parent()?.parent()) === "impl_item";
    return {
      name: fieldText(node, "name"),
      exported: owner?.exported ?? childrenOfKind(node, "visibility_modifier").length > 0,
      owner: isInImpl ? (fieldNode(implemented, "type") ?? implemented)?.text() : undefined,
      value: fieldNode(node, "value"),
    };
  },
  imports(root) {
    const paths = nodesOf(root, "use_declaration", "mod_item", "scoped_identifier", "scoped_type_identifier").flatMap(
      (node) => {
        if (kindOf(node) === "mod_item") return fieldNode(node, "body") ? [] : `self::${fieldText(node, "name")}`;
        const isInInnerModule = node.ancestors().some((around) => kindOf(around) === "mod_item");
        const found = kindOf(node) === "use_declaration" ? pathsOf(fieldNode(node, "argument")) : [node.text()];
        // In an inner module, such as `tests`, `super` is this very file.
        return found.map((path) => (isInInnerModule && path.startsWith("super::") ? `self${path.slice(5)}` : path));
      },
    );
    return [...new Set(paths)].map((from) => ({ from }));
  },
  mentions: ["identifier"],
  switchKind: "match_expression",
  switchLabels: (node) =>
    childrenOfKind(fieldNode(node, "body"), "match_arm").flatMap((arm) =>
      alternatives(fieldNode(arm, "pattern")?.child(0) ?? null),
    ),
  traits: (root, { mentions, symbols }) => ({
    startsPrograms: mentions.includes("Command"),
    hasInlineTests: nodesOf(root, "attribute", "line_comment", "block_comment").some((node) =>
      node.text().includes(kindOf(node) === "attribute" ? "test" : "```"),
    ),
    isEntryPoint: symbols.some(({ name, owner }) => name === "main" && !owner),
  }),

  async createResolver(outlines, tree) {
    const { parse } = await import("smol-toml");
    const manifests = tree.paths.filter((path) => posix.basename(path) === "Cargo.toml");
    const crates = new Map<string, string>();
    for (const [index, text] of (await tree.readAll(manifests)).entries())
      try {
        const manifest: { lib?: { name?: string }; package?: { name?: string } } = parse(text?.trim() ?? "");
        const name = manifest.lib?.name ?? manifest.package?.name;
        if (name) crates.set(name.replaceAll("-", "_"), posix.dirname(manifests[index] ?? ""));
      } catch {
        // The files of a crate with a broken manifest count as lost.
      }
    const folders = new Set(crates.values());
    const crateOf = (path: string) => foldersAbove(path).find((folder) => folders.has(folder));
    const moduleOf = (path: string) =>
      ROOTS.includes(posix.basename(path, ".rs")) ? posix.dirname(path) : withoutExtension(path);
    const filesOf = indexBy(outlines.keys(), (path) => [moduleOf(path)]);
    const sharingCrateOf = (path: string) => {
      const crate = crateOf(path);
      return PROGRAM_FOLDERS.some((name) => posix.join(crate ?? "", name) === posix.dirname(path)) ? undefined : crate;
    };
    const sharedIn = indexBy(outlines.keys(), (path) => [sharingCrateOf(path) ?? []].flat());

    return (path, { imports, mentions }) => {
      const crate = crateOf(path);
      // A program under tests/ finds its modules beside itself.
      const own = sharingCrateOf(path) === undefined ? posix.dirname(path) : moduleOf(path);
      const uses = imports.flatMap(({ from }) => {
        const [first = "", ...rest] = from.split("::");
        const other = first === "crate" ? crate : crates.get(first);
        const steps = (other === undefined ? [first, ...rest] : rest).map((step) => RELATIVE_STEPS.get(step) ?? step);
        const start = other === undefined ? own : posix.join(other, "src");
        const fewest = other === undefined ? 1 : 0;
        for (let taken = steps.length; taken >= fewest; taken--) {
          const files = filesOf(posix.join(start, ...steps.slice(0, taken)));
          if (files.length > 0) return files.filter((file) => !file.endsWith("main.rs"));
        }
        return [];
      });
      // A trait's methods can be called with no path to where they are written, so a crate counts as a whole.
      const reached = [crate, ...mentions.map((name) => crates.get(name))];
      return {
        uses,
        mayUse: reached.flatMap((one) => (one ? sharedIn(one) : [])),
        hasUnresolvedImport: crate === undefined,
      };
    };
  },
};

export default adapter;
