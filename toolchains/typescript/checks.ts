import { type CheckRules, fieldText, kindOf, type NodeKinds, type ParsedFile, type ParsedFunction } from "#syntax";
import { idioms } from "./idioms.js";

const kinds: NodeKinds = {
  functions: [
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
    "function_expression",
    "arrow_function",
  ],
  blocks: ["statement_block"],
  returns: ["return_statement"],
  calls: ["call_expression"],
  names: ["identifier", "property_identifier"],
  strings: ["string", "template_string"],
  numbers: ["number"],
  comments: ["comment"],
  classes: ["class_declaration", "abstract_class_declaration", "class", "interface_declaration", "enum_declaration"],
  decorators: ["decorator"],
  branches: ["if_statement", "ternary_expression"],
  switches: ["switch_statement"],
  switchArms: ["switch_case"],
  loops: ["for_statement", "for_in_statement", "while_statement"],
  throws: ["throw_statement"],
  tryStatements: ["try_statement"],
  catchClauses: ["catch_clause"],
  emptyStatements: ["empty_statement"],
  bindings: [
    "variable_declarator",
    "assignment_expression",
    "augmented_assignment_expression",
    "public_field_definition",
  ],
  declarations: ["lexical_declaration", "variable_declaration"],
  otherCalls: ["new_expression"],
  members: ["member_expression"],
  subscripts: ["subscript_expression"],
  binaryOperations: ["binary_expression"],
  wrappers: ["parenthesized_expression", "expression_statement", "await_expression", "else_clause"],
  casts: ["as_expression", "satisfies_expression", "non_null_expression"],
  destructuredNames: ["shorthand_property_identifier_pattern"],
  booleans: ["true", "false"],
  nulls: ["null", "undefined"],
  collections: ["array", "object"],
  emptyValues: ["array", "object"],
  pairs: ["pair"],
  lists: ["array"],
  exports: ["export_statement"],
};

const TEST_CALL =
  /^(x?it|x?test|specify|Deno\.test|t\.test)(\.(only|skip|concurrent|serial|fails|failing|each\b.*))*$/s;

/** A test is a callback that follows its title, as in `it("adds", () => {})`. */
function testCase(fn: ParsedFunction, file: ParsedFile) {
  if (!file.text.slice(Math.max(0, fn.start - 40), fn.start).includes(",")) return undefined;
  const list = fn.node.parent();
  const call = kindOf(list) === "arguments" ? list?.parent() : undefined;
  const marks = fieldText(call, "function");
  if (!TEST_CALL.test(marks)) return undefined;
  const [title, options] = list?.namedChildren() ?? [];
  return { name: title?.text() ?? "", marks: kindOf(options) === "object" ? `${marks} ${options?.text()}` : marks };
}

export default {
  kinds,
  idioms,
  testRunners: ["jest", "vitest", "mocha"],
  swallowsFailure: (node) => /\.catch\(\s*\(?\w*\)?\s*=>\s*\{\s*\}\s*\)$/.test(node.text()),
  suppression: {
    pattern:
      /@ts-(nocheck|ignore)|(es|ox)lint-disable(-next-line|-line)?\s*(\*\/|--|$)|biome-ignore(-all|-start)? lint\s*:/,
  },
  testCase,
} satisfies CheckRules;
