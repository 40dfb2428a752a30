import {
  childrenOfKind,
  fieldNode,
  fieldText,
  findKinds,
  kindOf,
  namedChildren,
  nodesOf,
  type SgNode,
} from "forge-agent/kit";
import type { Exports, Reference } from "#kit";
import { scopeOf } from "../nodes.js";
import { BUILTINS } from "./standard-names.js";

const IMPORTS = ["import_statement", "import_from_statement"];
const ASSIGNMENTS = ["assignment", "for_statement", "for_in_clause", "type_alias_statement"];
/** Every name inside one of these may be bound by it. */
const BINDERS = ["as_pattern_target", "case_pattern", "global_statement"];
/** The ways for a module to get names at run time. */
const DYNAMIC = /\b(globals|locals|vars)\(\)|\bexec\(|\bsys\.modules\b|\bglobal_enum\b|\b_convert_\(/;

const importedBy = (statement: SgNode): SgNode[] => statement.fieldChildren("name" as never);
const sourceName = (imported: SgNode) => (fieldNode(imported, "name") ?? imported).text();
const localName = (imported: SgNode) => fieldText(imported, "alias") || imported.text();
const isStar = (statement: SgNode) => childrenOfKind(statement, "wildcard_import").length > 0;

/** The names that a statement or a clause binds. */
function boundBy(node: SgNode): string[] {
  const kind = kindOf(node);
  if (IMPORTS.includes(kind)) return importedBy(node).map((one) => localName(one).split(".")[0] ?? "");
  if (kind.endsWith("parameters"))
    return namedChildren(node).map((parameter) => nodesOf(parameter, "identifier")[0]?.text() ?? "");
  const target = BINDERS.includes(kind) ? node : (fieldNode(node, "left") ?? fieldNode(node, "name") ?? node);
  return ["attribute", "subscript"].includes(kindOf(target))
    ? []
    : nodesOf(target, "identifier").map((one) => one.text());
}

const definitionsIn = (root: SgNode) =>
  nodesOf(root, ...ASSIGNMENTS, ...BINDERS, "function_definition", "class_definition", "named_expression");

export function exportsOf(root: SgNode, path: string): Exports {
  const isGlobal = (node: SgNode) => kindOf(node) === "global_statement" || !scopeOf(node);
  const imports = nodesOf(root, ...IMPORTS);
  // A package's `from . import name` exports a submodule only while that exists.
  const ownPackage = path.match(/([^/]+)\/__init__\.py$/)?.[1];
  const submodules = imports
    .filter((statement) => ownPackage && [".", ownPackage].includes(fieldText(statement, "module_name")))
    .flatMap((statement) => importedBy(statement).map((name) => name.text()));
  const names = [
    ...imports
      .filter(isGlobal)
      .flatMap(boundBy)
      .filter((name) => !submodules.includes(name)),
    ...definitionsIn(root).filter(isGlobal).flatMap(boundBy),
  ];
  const isOpen = names.includes("__getattr__") || DYNAMIC.test(root.text());
  const reexports = imports.filter(isStar).map((statement) => fieldText(statement, "module_name"));
  return { names, reexports, mayHave: () => isOpen };
}

/** Whether a failure here may be handled, or the code may be meant for another version or set-up. */
const isOptional = (node: SgNode): boolean =>
  node.ancestors().some((around) => {
    if (kindOf(around) === "try_statement") return childrenOfKind(around, "except_clause").length > 0;
    if (kindOf(around) === "with_statement") return /Error|Exception/.test(namedChildren(around)[0]?.text() ?? "");
    return (
      kindOf(around) === "if_statement" && /version|PY\d|find_spec|exists|hasattr/.test(fieldText(around, "condition"))
    );
  });

/** The attributes read from an imported name, which matter if it is a module. */
function attributesOf(root: SgNode, alias: string, module: string): Reference[] {
  const text = root.text();
  if (text.includes(`attr(${alias},`)) return [];
  return findKinds(root, ["attribute"], `^${alias.replaceAll(".", "\\.")}\\.\\w+$`)
    .filter((node) => !text.includes(`${node.text()} = `))
    .map((node) => ({ module, name: fieldText(node, "attribute"), node }));
}

/** The names that a file uses and doesn't bind, which must come from its star imports. */
function freeNames(root: SgNode, bound: ReadonlySet<string>): Reference[] {
  const isLabel = (node: SgNode) =>
    kindOf(node.prev()) === "." || kindOf(node.next()) === "=" || kindOf(node.parent()) === "dotted_name";
  return nodesOf(root, "identifier")
    .filter((node) => !bound.has(node.text()) && !BUILTINS.has(node.text()) && !isLabel(node))
    .map((node) => ({ module: "", name: node.text(), node }));
}

export function referencesIn(root: SgNode): Reference[] {
  const statements = nodesOf(root, ...IMPORTS);
  const defined = new Set(
    [...definitionsIn(root), ...nodesOf(root, "parameters", "lambda_parameters")].flatMap(boundBy),
  );
  const aliases = statements.flatMap(importedBy).map(localName);
  const hasOneMeaning = (alias: string) =>
    !defined.has(alias.split(".")[0] ?? "") && aliases.indexOf(alias) === aliases.lastIndexOf(alias);

  const required = statements.filter((statement) => !isOptional(statement));
  const imported = required.flatMap((statement): Reference[] => {
    const from = fieldText(statement, "module_name");
    if (isStar(statement)) return [{ module: from, node: statement }];
    return importedBy(statement).flatMap((node) => {
      const name = sourceName(node);
      const path = !from || from.endsWith(".") ? from + name : `${from}.${name}`;
      const attributes = hasOneMeaning(localName(node)) ? attributesOf(root, localName(node), path) : [];
      const source = from ? { module: from, name } : { module: name };
      return [{ ...source, node }, ...attributes.map((one) => ({ ...one, importedBy: source }))];
    });
  });
  const free = statements.some(isStar) ? freeNames(root, new Set([...defined, ...statements.flatMap(boundBy)])) : [];
  return [...imported, ...free].filter(({ node }) => !isOptional(node));
}
