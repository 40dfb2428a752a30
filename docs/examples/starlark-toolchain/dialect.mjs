import {
  childrenOfKind,
  declarationsOf,
  fieldText,
  isSurelyReached,
  namedChildren,
  nodesOf,
  replacing,
  swapOperators,
  wrongNumber,
} from "forge-agent/kit";
import { roleOf } from "./roles.mjs";

const FLOW = { through: ["expression_statement"], exits: ["return_statement"] };

/** @type {import("forge-agent/kit").Dialect} */
export default {
  roleOf,
  tests: (root) =>
    childrenOfKind(root, "function_definition")
      .map((node) => ({ name: fieldText(node, "name"), scope: [], node, nameNode: node.field("name") }))
      .filter(({ name }) => name.startsWith("test_")),

  // For the tripwire: `assert_eq(actual, 3)` becomes `assert_eq(actual, 40)`.
  expectations: ({ node }) =>
    nodesOf(node, "call")
      .filter((call) => fieldText(call, "function") === "assert_eq" && isSurelyReached(call, node.field("body"), FLOW))
      .flatMap((call) => {
        const [, expected] = namedChildren(call.field("arguments"));
        const wrong = expected && wrongNumber(expected.text());
        return wrong ? [{ ...replacing(expected, wrong), form: "assert_eq" }] : [];
      }),
  declarations: (root) => declarationsOf(root, ["function_definition"]),
  mutations: (root) => swapOperators(root, ["binary_operator", "comparison_operator"]),
};
