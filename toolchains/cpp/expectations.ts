import {
  type Expectation,
  isSurelyReached,
  namedChildren,
  nodesOf,
  replacing,
  type SgNode,
  spanOf,
  wrongLiteral,
} from "forge-agent/kit";

const FLOW = { through: ["expression_statement"], exits: ["return_statement", "goto_statement"] };
const ASSERTION = /^(?:[A-Z]+_)*?(?:assert|ASSERT|EXPECT|CHECK|REQUIRE|VERIFY)(?:_(TRUE|FALSE|EQ|EQUALS?|STREQ))?$/;

const calleeOf = (call: SgNode) => call.field("function")?.text() ?? "";
/** Unity and similar ones run a test as `RUN_TEST(name)`. */
const targetOf = (call: SgNode) =>
  calleeOf(call) === "RUN_TEST" ? call.field("arguments")?.child(1)?.text() : calleeOf(call);

function wrongEdit(call: SgNode): Omit<Expectation, "form"> | undefined {
  const [matched, variant = "TRUE"] = calleeOf(call).match(ASSERTION) ?? [];
  const list = call.field("arguments");
  const [first, second, third] = namedChildren(list);
  if (!matched || !list || !first || third || list.find({ rule: { kind: "ERROR" } })) return undefined;
  if (variant.includes("EQ"))
    return (
      second &&
      (wrongLiteral(second) ?? wrongLiteral(first) ?? (variant === "EQ" ? replacing(list, "(1, 38)") : undefined))
    );
  if (second) return undefined;
  const isEquality =
    variant === "TRUE" && first.kind() === "binary_expression" && first.field("operator")?.text() === "==";
  const literal = isEquality ? (wrongLiteral(first.field("right")) ?? wrongLiteral(first.field("left"))) : undefined;
  return literal ?? { ...replacing(first, `!(${first.text()})`), weak: true };
}

/** The calls that run whenever a body runs to its end. */
function sureCalls(body: SgNode): SgNode[] {
  const calls = nodesOf(body, "call_expression");
  const exit = calls.find((call) => /^(std::)?(_E|_e|e|quick_e)xit$/.test(calleeOf(call)));
  return calls.filter((call) => {
    // `EXPECT_EQ(a, b) << "why"`
    const isStreamed = call.next()?.text() === "<<";
    const through = isStreamed ? [...FLOW.through, "binary_expression"] : FLOW.through;
    return isSurelyReached(call, body, { ...FLOW, through }) && (!exit || spanOf(call).start < spanOf(exit).start);
  });
}

export const expectationsIn = (body: SgNode): Expectation[] =>
  sureCalls(body).flatMap((call) => {
    const edit = wrongEdit(call);
    return edit ? [{ ...edit, form: calleeOf(call) }] : [];
  });

/** The bodies of a file's functions, by name. */
export const functionsIn = (root: SgNode): Map<string | undefined, SgNode | null> =>
  new Map(
    nodesOf(root, "function_definition").map((node) => [
      // The grammar takes a calling convention, as in `int CDECL main()`, for part of the name.
      node.field("declarator")?.field("declarator")?.text().split(/\s+/).at(-1),
      node.field("body"),
    ]),
  );

/** For a test that is a program of its own: the assertions in `main`, and in the functions that it certainly calls. */
export function programExpectations(root: SgNode): Expectation[] {
  const functions = functionsIn(root);
  const main = functions.get("main");
  const called = main ? sureCalls(main).flatMap((call) => functions.get(targetOf(call)) ?? []) : [];
  return main ? [main, ...called].flatMap(expectationsIn) : [];
}
