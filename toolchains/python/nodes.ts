import { namedChildren, type SgNode } from "forge-agent/kit";

/** The dotted name that a call or a decorator calls. */
export const calleeOf = (node: SgNode | undefined): string =>
  (node?.is("call") ? node.field("function") : node)?.text() ?? "";

export const lastNameOf = (call: SgNode | undefined): string => calleeOf(call).split(".").at(-1) ?? "";

/** A function or class, without its decorators. */
export const definitionOf = (node: SgNode): SgNode =>
  (node.is("decorated_definition") && node.field("definition")) || node;

/** The function or class in whose body a node lies. */
export const scopeOf = (node: SgNode): SgNode | undefined =>
  node
    .ancestors()
    .find((outer) => outer.is("function_definition") || outer.is("class_definition") || outer.is("lambda"));

/** The name that an import's clause binds. */
export const boundBy = (clause: SgNode): SgNode | undefined => clause.field("alias") ?? namedChildren(clause)[0];
