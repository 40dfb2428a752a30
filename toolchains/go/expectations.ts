import {
  type Expectation,
  isSurelyReached,
  namedChildren,
  nodesOf,
  replacing,
  type SgNode,
  spanOf,
  type TestSyntax,
  wrongLiteral,
} from "forge-agent/kit";

const FLOW = {
  through: [
    "block",
    "statement_list",
    "expression_statement",
    "for_statement",
    "func_literal",
    "argument_list",
    "call_expression",
  ],
  exits: ["return_statement", "continue_statement", "break_statement", "goto_statement"],
};
const FAILS = /^(Error|Errorf|Fatal|Fatalf|Fail|FailNow)$/;

const calleeOf = (call: SgNode) => {
  const callee = call.field("function");
  return { receiver: callee?.field("operand")?.text(), name: (callee?.field("field") ?? callee)?.text() ?? "" };
};

const wrong = (node: SgNode | null | undefined) => wrongLiteral(node)?.text;

/** A loop over a table that is written out with at least one row, and given its value only once. */
function hasRows(loop: SgNode, body: SgNode, root: SgNode): boolean {
  const table = namedChildren(loop)
    .find((child) => child.is("range_clause"))
    ?.field("right");
  const definitionsIn = (scope: SgNode) =>
    nodesOf(scope, "short_var_declaration", "assignment_statement", "var_spec").filter(
      (node) => (node.field("left") ?? node.field("name"))?.text() === table?.text(),
    );
  const local = definitionsIn(body);
  const [definition, ...others] = local.length > 0 ? local : definitionsIn(root);
  const literal =
    table?.is("identifier") && others.length === 0
      ? namedChildren(definition?.field("right") ?? definition?.field("value"))[0]
      : table;
  return Boolean(literal?.is("composite_literal")) && namedChildren(literal?.field("body")).length > 0;
}

/** Go has no assertions of its own: a check is an `if` that fails the test, or a call such as testify's. */
export function expectations({ node }: TestSyntax, root: SgNode): Expectation[] {
  const body = node.field("body");
  const calls = body ? nodesOf(body, "call_expression") : [];
  if (!body || calls.some((call) => calleeOf(call).name.startsWith("Skip"))) return [];
  const handles = new Set(
    nodesOf(node, "parameter_declaration").flatMap((one) =>
      one.field("type")?.text() === "*testing.T" ? (one.field("name")?.text() ?? []) : [],
    ),
  );
  const isOnHandle = (call: SgNode | null | undefined, method: RegExp) =>
    Boolean(
      call?.is("call_expression") && handles.has(calleeOf(call).receiver ?? "") && method.test(calleeOf(call).name),
    );
  const isReached = (inner: SgNode) =>
    isSurelyReached(inner, body, FLOW) &&
    inner
      .ancestors()
      .every((outer) =>
        outer.is("for_statement")
          ? hasRows(outer, body, root)
          : !outer.is("func_literal") || isOnHandle(outer.parent()?.parent(), /^Run$/),
      );
  const negated = (condition: SgNode, form: string): Expectation => ({
    ...replacing(condition, `!(${condition.text()})`),
    form,
    weak: true,
  });

  const conditions = nodesOf(body, "if_statement").flatMap((check): Expectation[] => {
    const condition = check.field("condition");
    const block = check.field("consequence");
    const flow = { ...FLOW, through: ["statement_list", "expression_statement"] };
    const fails =
      block &&
      nodesOf(block, "call_expression").some((call) => isOnHandle(call, FAILS) && isSurelyReached(call, block, flow));
    if (!condition || !fails || !isReached(check)) return [];
    const expected =
      condition.is("binary_expression") && condition.field("operator")?.text() === "!="
        ? condition.field("right")
        : undefined;
    const text = wrong(expected);
    return [expected && text ? { ...replacing(expected, text), form: "if" } : negated(condition, "if")];
  });

  const usesTestify = nodesOf(root, "import_spec").some((spec) => spec.text().includes("/testify/"));
  const assertions = calls.flatMap((call): Expectation[] => {
    const [handle, first, second, ...rest] = namedChildren(call.field("arguments"));
    if (!handles.has(handle?.text() ?? "") || !first || !call.parent()?.is("expression_statement") || !isReached(call))
      return [];
    const { receiver, name } = calleeOf(call);
    const form = call.field("function")?.text() ?? name;
    const isTestify = usesTestify && (receiver === "assert" || receiver === "require");
    if (isTestify && (name === "True" || name === "False")) return [negated(first, form)];
    if (
      !second ||
      !/^(assert|require|check|expect|must)?(deep)?equals?$/i.test(name) ||
      (rest.length > 0 && !isTestify)
    )
      return [];
    const literal = [first, second].filter(wrong);
    // With two literals, one may be a label.
    if (literal.length === 1 && literal[0]) return [{ ...replacing(literal[0], wrong(literal[0]) ?? ""), form }];
    // A wrapper keeps the variables in use, which Go requires.
    return isTestify ? [{ ...spanOf(first), text: `[]interface{}{${first.text()}, "~wrong~"}`, form }] : [];
  });
  return [...assertions, ...conditions];
}
