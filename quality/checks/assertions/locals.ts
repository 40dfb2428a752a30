import { kindOf, type SgNode } from "#syntax";
import { bindingOf, operationOf, unwrap } from "../syntax/expressions.js";

/** Replaces a local name with the value that the test gave it, if nothing can have changed it since. */
export type Locals = (node: SgNode) => SgNode;

export const NO_LOCALS: Locals = (node) => node;

/** The locals that the last statements bind. One is known only until other code runs, so a call ends the search. */
export function localsAfter(statements: readonly SgNode[]): Locals {
  let bindings: { name: string; value: SgNode }[] | undefined;
  const read = () => {
    const found = [];
    for (const statement of statements.toReversed()) {
      const binding = bindingOf(statement);
      if (binding) found.push(binding);
      if (!binding || binding.value.text().includes("(")) break;
    }
    return found;
  };
  return (node) => {
    if (kindOf(node) !== "identifier") return node;
    bindings ??= read();
    return bindings.reduce((value, binding) => (binding.name === value.text() ? binding.value : value), node);
  };
}

/** Within `if got == 2`, `got` is 2. */
export function localsWithin(condition: SgNode | null): Locals {
  const { left, operator, right } = (condition && operationOf(unwrap(condition))) ?? {};
  return (node) => (operator === "==" && right && node.text() === left?.text() ? right : node);
}
