import { namedChildren, nodesOf, type SgNode } from "forge-agent/kit";
import { boundBy, calleeOf, lastNameOf } from "./nodes.js";

const CHANGES_GLOBALS =
  /^(setattr|delattr|exec|eval|globals|vars|__import__|import_module|reload|start|__enter__|__setattr__)$/;
const HARMLESS = /^(pytest|unittest|time|asyncio)\.|(^|\.)assert\w*$/;

function rootOf(node: SgNode | null | undefined): string | undefined {
  if (!node || node.is("identifier")) return node?.text();
  return rootOf(node.field("object") ?? node.field("value") ?? node.field("function"));
}

/**
 * Finds test code that may change an imported module, and imports that exist only for their effect. All test files
 * share one process.
 */
export function globalSideEffects(root: SgNode): SgNode[] {
  const imports = nodesOf(root, "import_statement", "import_from_statement");
  const clauses = imports.flatMap((statement) =>
    namedChildren(statement).slice(statement.is("import_statement") ? 0 : 1),
  );
  const shared = new Set(clauses.map((clause) => boundBy(clause)?.text()));
  const assignments = nodesOf(root, "assignment", "augmented_assignment");
  for (const node of assignments) {
    const left = node.field("left");
    const right = node.field("right");
    if (left?.is("identifier") && right && !right.is("call") && shared.has(rootOf(right))) shared.add(left.text());
  }
  const uses = new Map<string, number>();
  for (const name of nodesOf(root, "identifier").map((node) => node.text())) uses.set(name, (uses.get(name) ?? 0) + 1);
  const isExpectedToRaise = (node: SgNode) =>
    node
      .ancestors()
      .some((outer) => outer.is("with_statement") && /[rR]aises/.test(namedChildren(outer)[0]?.text() ?? ""));
  return [
    ...clauses.filter((clause) => uses.get(boundBy(clause)?.text() ?? "") === 1),
    ...assignments.filter((node) => !node.field("left")?.is("identifier") && shared.has(rootOf(node.field("left")))),
    ...nodesOf(root, "delete_statement").filter((node) => shared.has(rootOf(namedChildren(node)[0]))),
    ...nodesOf(root, "keyword_argument").filter((node) => node.field("name")?.text() === "scope"),
    ...nodesOf(root, "call").filter((call) => {
      if (rootOf(call) === "monkeypatch" || HARMLESS.test(calleeOf(call))) return false;
      const isForEffect =
        call.parent()?.is("expression_statement") && shared.has(rootOf(call)) && !isExpectedToRaise(call);
      return isForEffect || CHANGES_GLOBALS.test(lastNameOf(call));
    }),
  ];
}
