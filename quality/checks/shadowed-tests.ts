import type { SgNode } from "forge-agent/kit/syntax";
import { bindingOf, kindOf } from "./reading/expressions.js";
import { onNewCode, type Suspect, suspectAt } from "./reading/novelty.js";
import { type Source, sourceOf } from "./reading/source.js";

/** Where a name of a test, or of a class of tests, is bound again in the same scope. */
function shadowsIn(scope: SgNode, source: Source): Suspect[] {
  const defined = new Map<string, SgNode>();
  return scope.namedChildren().flatMap((statement) => {
    const node = statement.field("definition") ?? statement;
    const kind = kindOf(node);
    const isDefinition = kind === "function_definition" || kind === "class_definition";
    const binding = isDefinition ? undefined : bindingOf(node);
    const name = (isDefinition ? node.field("name")?.text() : binding?.name) ?? "";
    const body = kind === "class_definition" && node.field("body");
    const within = body ? shadowsIn(body, source) : [];
    const first = defined.get(name);
    if (isDefinition && /^test|^Test|Tests?(Case)?$/.test(name)) defined.set(name, node);
    // `test_a = mark(test_a)` keeps the test.
    if (!first || binding?.value.text().includes(name)) return within;
    if (![first, node].some((one) => source.touches(one.field("name") ?? one))) return within;
    const message = `${name} is defined twice, and the second hides the first, on line ${first.range().start.line + 1}, which no longer runs. Give each its own name.`;
    return [...within, suspectAt(node, { code: "test_shadowed", severity: "review", message }, name)];
  });
}

function mayRepeatName(text: string): boolean {
  const names = [...text.matchAll(/(?:\b(?:def|class) +|^[ \t]*(?=\w+ *=))(\w*[tT]est\w*)/gm)].map(([, name]) => name);
  return new Set(names).size < names.length;
}

// Only Python lets this pass in silence: the other languages refuse to compile it, or run both tests.
export const { each, conclude } = onNewCode((file, tools) => {
  const source = sourceOf(file, tools);
  return source?.language === "python" && source.hasTests && mayRepeatName(source.text)
    ? { suspects: shadowsIn(source.root, source) }
    : undefined;
});
