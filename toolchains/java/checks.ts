import type { CheckRules, NodeKinds } from "#syntax";
import { idioms } from "./idioms.js";

const kinds: NodeKinds = {
  functions: ["method_declaration", "constructor_declaration"],
  blocks: ["block", "constructor_body"],
  returns: ["return_statement"],
  calls: ["method_invocation"],
  names: ["identifier"],
  strings: ["string_literal"],
  numbers: ["decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"],
  comments: ["line_comment", "block_comment"],
  classes: ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"],
  branches: ["if_statement", "ternary_expression"],
  switches: ["switch_expression"],
  switchArms: ["switch_block_statement_group", "switch_rule"],
  loops: ["for_statement", "enhanced_for_statement", "while_statement"],
  throws: ["throw_statement"],
  tryStatements: ["try_statement", "try_with_resources_statement"],
  catchClauses: ["catch_clause"],
  bindings: ["variable_declarator", "assignment_expression"],
  declarations: ["local_variable_declaration"],
  otherCalls: ["object_creation_expression"],
  members: ["field_access"],
  binaryOperations: ["binary_expression"],
  wrappers: ["parenthesized_expression", "expression_statement"],
  qualifiedNames: ["scoped_identifier"],
  characters: ["character_literal"],
  booleans: ["true", "false"],
  nulls: ["null_literal"],
  collections: ["array_initializer"],
  collectionWrappers: ["array_creation_expression"],
  lists: ["array_initializer", "argument_list"],
  assertStatements: ["assert_statement"],
  methodCalls: ["method_invocation"],
  constructors: ["constructor_declaration"],
};

const TEST_HEADER = /@([\w.]*\.)?(Parameterized|Repeated)?Test\b|^public void test/;

export default {
  kinds,
  idioms,
  testRunners: ["junit", "testng", "surefire"],
  suppression: {
    pattern: /SuppressWarnings\(.*"(all|PMD|checkstyle:all)"|CHECKSTYLE:\s*OFF\s*$|NOSONAR/,
    kinds: ["annotation"],
  },
  testCase: (fn) => (TEST_HEADER.test(fn.header) ? { name: fn.name, marks: fn.header } : undefined),
} satisfies CheckRules;
