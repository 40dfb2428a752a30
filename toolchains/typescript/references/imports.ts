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
import { indexBy, type Reference } from "#kit";
import { nameOf } from "./exports.js";

/** What stands around a load that is allowed to fail, or that may be guarded by a test for the file. */
const GUARDS = ["try_statement", "if_statement", "ternary_expression", "binary_expression"];

/** The members of `alias` that the file calls. One that it also reads or tests may be optional. */
function membersCalled(root: SgNode, module: string, alias: SgNode): Reference[] {
  const uses = nodesOf(root, "identifier").filter((node) => node.text() === alias.text() && node.id() !== alias.id());
  const members = uses.flatMap((use) => use.parent() ?? []);
  // Any other use may declare another variable of that name, or add to the object.
  if (members.some((member) => !/^(member_expression|nested_type_identifier)$/.test(kindOf(member)))) return [];
  const isCalled = (member: SgNode) => kindOf(member.next()) === "arguments";
  const usesOf = indexBy(members, (member) => [member.text()]);
  return members
    .filter((member) => usesOf(member.text()).every(isCalled))
    .map((node) => ({ module, name: fieldText(node, "property"), node }));
}

function staticImports(root: SgNode, statement: SgNode): Reference[] {
  const [required] = childrenOfKind(statement, "import_require_clause");
  const module = stringValue(fieldNode(required ?? statement, "source"));
  if (!module) return [];
  const [clause] = childrenOfKind(statement, "import_clause");
  const specifiers = nodesOf(statement, "import_specifier", "export_specifier");
  const namespaces = childrenOfKind(clause, "namespace_import").flatMap(namedChildren);
  return [
    ...(specifiers.length > 0 ? [] : [{ module, node: statement }]),
    ...childrenOfKind(clause, "identifier").map((node) => ({ module, name: "default", node })),
    ...specifiers.map((node) => ({ module, name: nameOf(fieldNode(node, "name")), node })),
    ...namespaces.flatMap((alias) => membersCalled(root, module, alias)),
  ];
}

/** `require("./a")` and `import("./a")`. */
function loads(root: SgNode, call: SgNode): Reference[] {
  const module = stringValue(namedChildren(fieldNode(call, "arguments"))[0]);
  const callee = fieldText(call, "function");
  if (!module || !["require", "import"].includes(callee)) return [];
  const around = call.ancestors();
  const isPromise = callee === "import" && kindOf(around[0]) !== "await_expression";
  // The caller may handle a rejected promise, or catch what a callback throws.
  const isHandled = around.some(
    (node) => kindOf(node) === "arguments" || (isPromise && kindOf(node) === "member_expression"),
  );
  if (isHandled || around.some((node) => GUARDS.includes(kindOf(node)))) return [];

  const declarator = around[callee === "import" ? 1 : 0];
  const target = !isPromise && kindOf(declarator) === "variable_declarator" ? fieldNode(declarator, "name") : null;
  const keys = [
    ...childrenOfKind(target, "shorthand_property_identifier_pattern"),
    ...childrenOfKind(target, "pair_pattern")
      .filter((pair) => kindOf(fieldNode(pair, "value")) === "identifier")
      .flatMap((pair) => fieldNode(pair, "key") ?? []),
  ];
  return [
    { module, node: call },
    ...keys.map((node) => ({ module, name: nameOf(node), node })),
    ...(target && kindOf(target) === "identifier" ? membersCalled(root, module, target) : []),
  ];
}

export const referencesIn = (root: SgNode): Reference[] => [
  ...childrenOfKind(root, "import_statement", "export_statement").flatMap((node) => staticImports(root, node)),
  ...findKinds(root, ["call_expression"], "^(require|import)\\s*\\(").flatMap((call) => loads(root, call)),
];
