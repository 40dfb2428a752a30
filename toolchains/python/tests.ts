import { namedChildren, parse, type SgNode, type TestSyntax } from "forge-agent/kit";
import { definitionOf, scopeOf } from "./nodes.js";

/** The test functions in a block, and in its classes. */
export function testsIn(block: SgNode | null, scope: string[]): TestSyntax[] {
  return namedChildren(block).flatMap((node) => {
    const definition = definitionOf(node);
    const nameNode = definition.field("name");
    const name = nameNode?.text() ?? "";
    if (definition.is("class_definition")) return testsIn(definition.field("body"), [...scope, name]);
    return nameNode && definition.is("function_definition") && name.startsWith("test")
      ? [{ name, scope, node, nameNode }]
      : [];
  });
}

/** Whether a test module has anything that unittest would not run. */
export function needsPytest(path: string, text: string): boolean {
  if (text.includes("pytest")) return true;
  const root = parse(path, text);
  const isBare = ({ node }: TestSyntax) => {
    const owner = scopeOf(node);
    return (
      !owner ||
      (owner.field("name")?.text().startsWith("Test") &&
        namedChildren(owner.field("superclasses")).every((base) => base.text() === "object") &&
        !/Mixin|Base/.test(owner.field("name")?.text() ?? ""))
    );
  };
  return testsIn(root ?? null, []).some(isBare);
}
