/** @type {import("forge-agent/kit").CheckRules} */
export default {
  kinds: {
    functions: ["function_definition", "lambda"],
    blocks: ["block"],
    returns: ["return_statement"],
    calls: ["call"],
    names: ["identifier"],
    strings: ["string"],
    numbers: ["integer", "float"],
    comments: ["comment"],
    branches: ["if_statement", "elif_clause", "conditional_expression"],
    binaryOperations: ["binary_operator", "boolean_operator", "comparison_operator"],
    bindings: ["assignment"],
    wrappers: ["parenthesized_expression", "expression_statement"],
    emptyStatements: ["pass_statement"],
  },
  testCase: ({ name }) => (name.startsWith("test_") ? { name, marks: "" } : undefined),
  suppression: { pattern: /# buildifier: disable=all\b/ },
  hasIndentedBlocks: true,
};
