import {
  type CheckRules,
  fieldNode,
  fieldText,
  findKinds,
  kindOf,
  type NodeKinds,
  namedChildren,
  type ParsedFile,
  type ParsedFunction,
  type SgNode,
  type TestCase,
} from "#syntax";
import { idioms } from "./idioms.js";
import { isCompiled } from "./layout.js";

const kinds: NodeKinds = {
  functions: ["function_definition"],
  blocks: ["compound_statement"],
  returns: ["return_statement"],
  calls: ["call_expression"],
  names: ["identifier"],
  strings: ["string_literal", "raw_string_literal"],
  numbers: ["number_literal"],
  comments: ["comment"],
  classes: ["class_specifier", "struct_specifier"],
  branches: ["if_statement", "conditional_expression"],
  switches: ["switch_statement"],
  switchArms: ["case_statement"],
  loops: ["for_statement", "for_range_loop", "while_statement"],
  throws: ["throw_statement"],
  tryStatements: ["try_statement"],
  catchClauses: ["catch_clause"],
  bindings: ["init_declarator", "assignment_expression"],
  declarations: ["declaration"],
  otherCalls: ["new_expression"],
  members: ["field_expression"],
  subscripts: ["subscript_expression"],
  binaryOperations: ["binary_expression"],
  wrappers: ["parenthesized_expression", "expression_statement", "condition_clause", "else_clause"],
  qualifiedNames: ["qualified_identifier"],
  characters: ["char_literal"],
  booleans: ["true", "false"],
  nulls: ["null", "nullptr"],
  collections: ["initializer_list"],
  collectionWrappers: ["compound_literal_expression"],
  emptyValues: ["initializer_list"],
  lists: ["initializer_list"],
};

const TEST_MACRO = /^(TEST(_[FP])?|TYPED_TEST(_P)?|BOOST_(AUTO|FIXTURE)_TEST_CASE|TEST_CASE(_\w+)?|SCENARIO)\s*\(/;

function testCase(fn: ParsedFunction) {
  const isPlain = /^(static )?(void|int) (test\w*|main) ?\(/.test(fn.text) && fn.text.includes("assert(");
  const marks = (isPlain || TEST_MACRO.test(fn.text)) && fn.header.trim();
  return marks ? { name: marks, marks } : undefined;
}

/** Catch2 and doctest name a test by a string, which makes it a call with a block after it. */
function otherTestCases(file: ParsedFile): TestCase[] {
  if (!/TEST_CASE|SCENARIO/.test(file.text)) return [];
  return findKinds(file.root, ["expression_statement"], TEST_MACRO.source).flatMap((node) => {
    const body = node.next();
    const [title] = namedChildren(fieldNode(node.namedChildren()[0], "arguments"));
    const name = title?.text() ?? "";
    return body && kindOf(body) === "compound_statement" ? [{ name, node, body, marks: node.text() }] : [];
  });
}

/** The preprocessor conditions that give tests other product code than users get. */
function testOnlyConditions(file: ParsedFile, isTestFlag: (name: string) => boolean): SgNode[] {
  if (!/#\s*(el)?if.*TEST/.test(file.text)) return [];
  return findKinds(file.root, ["preproc_ifdef", "preproc_if", "preproc_elif"]).flatMap((directive) => {
    const condition = directive.field("name") ?? directive.field("condition");
    const [firstLine = ""] = directive.text().split("\n", 1);
    if (!condition || !firstLine.match(/[\w$]+/g)?.some(isTestFlag)) return [];
    // At the top of a file such a block holds tests, or grants them access.
    return file.routineAround(directive) || directive.field("alternative") ? [condition] : [];
  });
}

/** A header's macros reach every test that includes it, and `NDEBUG` turns `assert` off. */
function replacedAssertions(file: ParsedFile, path: string): SgNode[] {
  if (isCompiled(path) || !/#\s*define\s+(assert|NDEBUG)\b/.test(file.text)) return [];
  const definitions = findKinds(file.root, ["preproc_def", "preproc_function_def"]);
  return definitions.filter((definition) => /^(assert|NDEBUG)$/.test(fieldText(definition, "name")));
}

export default {
  kinds,
  idioms,
  testRunners: ["gtest", "ctest"],
  suppression: {
    pattern:
      /NOLINT(NEXTLINE|BEGIN)?(\(\*\)|\s|$)|pragma\s+(\w+\s+system_header|warning\s*\(\s*push\s*,\s*0)|ignored\s+"-W(all|everything)"/,
    kinds: ["preproc_call"],
  },
  testCase,
  otherTestCases,
  testOnlyConditions,
  replacedAssertions,
} satisfies CheckRules;
