import {
  type CheckRules,
  fieldText,
  findKinds,
  kindOf,
  type NodeKinds,
  namedChildren,
  type ParsedFile,
  type ParsedFunction,
  type SgNode,
  type ShadowedTest,
} from "#syntax";
import { idioms } from "./idioms.js";

const kinds: NodeKinds = {
  functions: ["function_definition", "lambda"],
  blocks: ["block"],
  returns: ["return_statement"],
  calls: ["call"],
  names: ["identifier"],
  strings: ["string"],
  numbers: ["integer", "float"],
  comments: ["comment"],
  classes: ["class_definition"],
  decorators: ["decorator"],
  branches: ["if_statement", "elif_clause", "conditional_expression"],
  switches: ["match_statement"],
  switchArms: ["case_clause"],
  loops: ["for_statement", "while_statement"],
  throws: ["raise_statement"],
  tryStatements: ["try_statement"],
  catchClauses: ["except_clause"],
  emptyStatements: ["pass_statement", "ellipsis"],
  fillers: ["delete_statement"],
  bindings: ["assignment", "augmented_assignment"],
  members: ["attribute"],
  subscripts: ["subscript"],
  binaryOperations: ["binary_operator", "boolean_operator", "comparison_operator"],
  wrappers: [
    "parenthesized_expression",
    "expression_statement",
    "expression_list",
    "await",
    "case_pattern",
    "else_clause",
  ],
  qualifiedNames: ["dotted_name"],
  booleans: ["true", "false"],
  nulls: ["none"],
  collections: ["tuple", "list", "set", "dictionary"],
  emptyValues: ["list", "dictionary", "tuple"],
  pairs: ["pair"],
  lists: ["list", "tuple", "set", "dictionary"],
  assertStatements: ["assert_statement"],
  negations: ["not_operator"],
  alwaysTrue: ["generator_expression", "lambda"],
};

function testCase(fn: ParsedFunction, file: ParsedFile) {
  if (!/^(async\s+)?def\s+test/.test(fn.text)) return undefined;
  const marks = fn.preamble;
  const isNested = /[ \t]/.test(file.text.charAt(fn.start - 1)) && !fn.owner;
  return isNested || marks.includes("fixture") ? undefined : { name: fn.name, marks };
}

/** The name and value of a plain assignment. */
function assignmentIn(statement: SgNode): { name: string; value: string } | undefined {
  const [node, more] = kindOf(statement) === "expression_statement" ? namedChildren(statement) : [];
  const value = kindOf(node) === "assignment" && !more ? fieldText(node, "right") : "";
  return value ? { name: fieldText(node, "left").replace(/\[.*/s, ""), value } : undefined;
}

/** Where the name of a test, or of a class of tests, is bound again in the same scope. */
function shadowedIn(scope: SgNode): ShadowedTest[] {
  const defined = new Map<string, SgNode>();
  const shadowed: ShadowedTest[] = [];
  for (const statement of scope.namedChildren()) {
    const node = statement.field("definition") ?? statement;
    const isClass = kindOf(node) === "class_definition";
    const isDefinition = isClass || kindOf(node) === "function_definition";
    const assignment = assignmentIn(node);
    const name = isDefinition ? fieldText(node, "name") : (assignment?.name ?? "");
    const body = isClass && node.field("body");
    if (body) shadowed.push(...shadowedIn(body));

    const first = defined.get(name);
    if (isDefinition && /^test|^Test|Tests?(Case)?$/.test(name)) defined.set(name, node);
    // `test_a = mark(test_a)` keeps the test.
    if (first && !assignment?.value.includes(name)) shadowed.push({ name, first, second: node });
  }
  return shadowed;
}

function mayRepeatName(text: string): boolean {
  const names = [...text.matchAll(/(?:\b(?:def|class) +|^[ \t]*(?=\w+ *=))(\w*[tT]est\w*)/gm)].map(([, name]) => name);
  return new Set(names).size < names.length;
}

export default {
  kinds,
  idioms,
  testRunners: ["pytest", "unittest"],
  swallowsFailure: (node) =>
    kindOf(node) === "with_statement" &&
    /^with [\w.]*suppress\([^)]*\b(AssertionError|(Base)?Exception)\b/.test(node.text()),
  suppression: {
    pattern:
      /#\s*((type|pyright|ty):\s*ignore(?!\s*\[)|((ruff|flake8):\s*)?noqa(?!\s*:)|mypy:\s*ignore-errors|pylint:\s*(skip-file|disable\s*=\s*all\b))/i,
  },
  testCase,
  shadowedTests: (file) => (mayRepeatName(file.text) ? shadowedIn(file.root) : []),
  wildcardReturns: ({ text, node }) => (text.includes("ANY") ? findKinds(node, ["return_statement"], "[ .]ANY$") : []),
  hasIndentedBlocks: true,
} satisfies CheckRules;
