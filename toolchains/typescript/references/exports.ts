import {
  childrenOfKind,
  fieldNode,
  fieldText,
  findKinds,
  kindOf,
  namedChildren,
  nodesOf,
  type SgNode,
  stringValue,
} from "forge-agent/kit";
import type { Exports } from "#kit";

export const nameOf = (node: SgNode | null | undefined): string => stringValue(node) ?? node?.text() ?? "";

function declaredBy(declaration: SgNode): string[] {
  if (kindOf(declaration) === "ambient_declaration") return namedChildren(declaration).flatMap(declaredBy);
  const declarators = childrenOfKind(declaration, "variable_declarator");
  const targets = (declarators.length > 0 ? declarators : [declaration]).flatMap(
    (node) => fieldNode(node, "name") ?? childrenOfKind(node, "identifier"),
  );
  const kinds = ["identifier", "type_identifier", "shorthand_property_identifier_pattern"];
  return targets.flatMap((target) => findKinds(target, kinds)).map(nameOf);
}

function exportedBy(statement: SgNode): string[] {
  if (childrenOfKind(statement, "default").length > 0) return ["default"];
  const declaration = fieldNode(statement, "declaration");
  if (declaration) return declaredBy(declaration);
  return [
    ...nodesOf(statement, "export_specifier").map((one) => fieldNode(one, "alias") ?? fieldNode(one, "name")),
    ...childrenOfKind(statement, "namespace_export").map((one) => one.children().at(-1)),
  ].map(nameOf);
}

/** The names that one mention of `exports` or `module.exports` assigns. Undefined if it does anything else. */
function assignedAt(mention: SgNode): string[] | undefined {
  const parent = mention.parent();
  if (kindOf(parent) === "member_expression") return [fieldText(parent, "property")];
  const value = kindOf(parent) === "assignment_expression" ? fieldNode(parent, "right") : undefined;
  if (kindOf(value) !== "object" || kindOf(parent?.parent()) !== "expression_statement") return undefined;
  const keys = namedChildren(value).map((member) => fieldNode(member, "key") ?? fieldNode(member, "name") ?? member);
  return keys.every((key) => /property_identifier|^string$/.test(kindOf(key))) ? keys.map(nameOf) : undefined;
}

export function exportsOf(root: SgNode, path: string): Exports {
  const statements = childrenOfKind(root, "export_statement");
  const mentions = findKinds(root, ["identifier", "member_expression"], "^(module\\.)?exports$");
  const assigned = mentions.map(assignedAt);
  // A declaration file exports what it doesn't mark, and `export =` may stand for any object.
  const isOpen =
    assigned.includes(undefined) ||
    /\.d\.[cm]?ts$/.test(path) ||
    statements.some((statement) => childrenOfKind(statement, "=").length > 0);
  return {
    names: [...statements.flatMap(exportedBy), ...assigned.flatMap((names) => ["default", ...(names ?? [])])],
    reexports: statements
      .filter((statement) => childrenOfKind(statement, "*").length > 0)
      .map((statement) => nameOf(fieldNode(statement, "source"))),
    mayHave: () => isOpen,
  };
}
