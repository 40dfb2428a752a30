import { namedChildren, nodesOf, type SgNode, type TestSyntax } from "forge-agent/kit";

export const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"];
export const isOf = (node: SgNode | null | undefined, ...kinds: string[]): boolean =>
  kinds.includes(String(node?.kind()));
export const argumentsOf = (call: SgNode): SgNode[] => namedChildren(call.field("arguments"));

/** The names along a chain of members and calls: `expect(a).to.equal` gives expect, to and equal. */
export function chainOf(node: SgNode | null): string[] {
  if (!node) return [];
  if (isOf(node, "call_expression")) return chainOf(node.field("function"));
  if (!isOf(node, "member_expression")) return [isOf(node, "identifier") ? node.text() : ""];
  const optional = node.children().some((child) => child.text() === "?.") ? ["?"] : [];
  return [...chainOf(node.field("object")), ...optional, node.field("property")?.text() ?? ""];
}

export const bodyOf = (call: SgNode): SgNode | undefined => argumentsOf(call).find((node) => isOf(node, ...FUNCTIONS));

/** Whether a call declares a test or a suite, with any modifiers: `it.each(rows)("name", …)`, `t.test("name", …)`. */
export function declares(call: SgNode): "test" | "suite" | undefined {
  const chain = chainOf(call.field("function"));
  if (argumentsOf(call).length < 2) return undefined;
  if (chain.slice(0, 2).some((name) => ["describe", "suite", "context"].includes(name)) && bodyOf(call)) return "suite";
  if (!isOf(argumentsOf(call)[0], "string", "template_string") || chain.some((name) => /^(before|after)/.test(name)))
    return undefined;
  return ["test", "it", "specify", "tape"].includes(chain[0] ?? "") || (chain[1] === "test" && bodyOf(call))
    ? "test"
    : undefined;
}

/** Stands in a name for what is filled in at run time. */
const HOLE = "\0";
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

function nameOf(call: SgNode): string {
  const [literal] = argumentsOf(call);
  if (!literal || !isOf(literal, "string", "template_string")) return HOLE;
  const parts = literal.children().map((part) => {
    const text = part.text();
    if (isOf(part, "escape_sequence")) return text.length > 2 ? HOLE : (ESCAPES[text.slice(1)] ?? text.slice(1));
    return isOf(part, "template_substitution") ? HOLE : part.isNamed() ? text : "";
  });
  const isTable = chainOf(call.field("function")).some((name) => name === "each" || name === "for");
  return isTable ? parts.join("").replace(/%[a-zO#$%]|\$[\w.#]+/g, HOLE) : parts.join("");
}

export interface ScriptTest extends TestSyntax {
  call: SgNode;
  /** What the end of its id looks like. */
  pattern: RegExp;
}

export function testsOf(root: SgNode): ScriptTest[] {
  return nodesOf(root, "call_expression").flatMap((call) => {
    const nameNode = declares(call) === "test" ? argumentsOf(call)[0] : undefined;
    if (!nameNode) return [];
    const suites = call.ancestors().filter((outer) => isOf(outer, "call_expression") && declares(outer) === "suite");
    const names = [...suites.toReversed(), call].map(nameOf);
    const patterns = names.map((name) => name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\0+/g, "(.*)"));
    const awaited = isOf(call.parent(), "await_expression") ? call.parent() : call;
    const statement = awaited?.parent();
    const shown = names.map((name) => name.replaceAll(HOLE, "…"));
    return {
      name: shown.at(-1) ?? "",
      scope: shown.slice(0, -1),
      node: statement && isOf(statement, "expression_statement") ? statement : call,
      nameNode,
      call,
      pattern: new RegExp(`^(?:.* > )?${patterns.join(" > (?:.* > )?")}$`, "s"),
    };
  });
}

/** The parameters in an id, if the id is that test's. */
export const restOf = (test: TestSyntax, id: string): string | undefined =>
  id
    .match((test as ScriptTest).pattern)
    ?.slice(1)
    .join();
