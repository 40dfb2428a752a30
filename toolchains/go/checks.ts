import type { CheckRules, NodeKinds } from "#syntax";
import { idioms } from "./idioms.js";

const kinds: NodeKinds = {
  functions: ["function_declaration", "method_declaration", "func_literal"],
  blocks: ["block", "statement_list"],
  returns: ["return_statement"],
  calls: ["call_expression"],
  names: ["identifier", "field_identifier"],
  strings: ["interpreted_string_literal", "raw_string_literal"],
  numbers: ["int_literal", "float_literal"],
  comments: ["comment"],
  branches: ["if_statement"],
  switches: ["expression_switch_statement"],
  switchArms: ["expression_case"],
  loops: ["for_statement"],
  emptyStatements: ["empty_statement"],
  bindings: ["const_spec", "var_spec", "short_var_declaration", "assignment_statement"],
  members: ["selector_expression"],
  subscripts: ["index_expression"],
  binaryOperations: ["binary_expression"],
  wrappers: ["parenthesized_expression", "expression_statement", "expression_list", "literal_element"],
  characters: ["rune_literal"],
  booleans: ["true", "false"],
  nulls: ["nil"],
  collections: ["literal_value"],
  collectionWrappers: ["composite_literal"],
  emptyValues: ["composite_literal"],
  pairs: ["keyed_element"],
  lists: ["literal_value"],
};

export default {
  kinds,
  idioms,

  suppression: { pattern: /\/\/\s*(nolint(:all\b|\s|$)|lint:file-ignore)/ },
  testCase: (fn) => (/^func (\(.*?\) )?Test(?!Main\b)/.test(fn.text) ? { name: fn.name, marks: "" } : undefined),
  hasNoInheritance: true,
} satisfies CheckRules;
