import {
  type CheckRules,
  findKinds,
  kindOf,
  type NodeKinds,
  type ParsedFile,
  type ParsedFunction,
  parse,
  type SgNode,
} from "#syntax";
import { idioms } from "./idioms.js";

const kinds: NodeKinds = {
  functions: ["function_item"],
  blocks: ["block"],
  returns: ["return_expression"],
  calls: ["call_expression"],
  names: ["identifier"],
  strings: ["string_literal", "raw_string_literal"],
  numbers: ["integer_literal", "float_literal"],
  comments: ["line_comment", "block_comment"],
  classes: ["impl_item", "trait_item"],
  decorators: ["attribute_item"],
  branches: ["if_expression"],
  switches: ["match_expression"],
  switchArms: ["match_arm"],
  loops: ["for_expression", "while_expression"],
  emptyStatements: ["empty_statement"],
  fillers: ["unit_expression"],
  bindings: ["const_item", "static_item", "let_declaration", "assignment_expression", "compound_assignment_expr"],
  otherCalls: ["macro_invocation"],
  members: ["field_expression"],
  subscripts: ["index_expression"],
  binaryOperations: ["binary_expression"],
  wrappers: ["parenthesized_expression", "expression_statement", "await_expression", "match_pattern", "else_clause"],
  qualifiedNames: ["scoped_identifier"],
  characters: ["char_literal"],
  booleans: ["boolean_literal"],
  collections: ["array_expression", "tuple_expression", "token_tree"],
  collectionWrappers: ["reference_expression"],
  emptyValues: ["array_expression"],
  lists: ["array_expression", "token_tree"],
  macros: ["macro_invocation"],
  functionsWithTail: ["function_item"],
};

const TEST_ATTRIBUTE = /^#!?\[\s*(cfg\((all\()?test\b|(\w+::)*(test|rstest|test_case|bench)\b)/;

const isAttributeOrComment = (node: SgNode) => kindOf(node) === "attribute_item" || kindOf(node).endsWith("_comment");

function testCase(fn: ParsedFunction, file: ParsedFile) {
  const marks = file.isTest(fn.node) ? fn.preamble : "";
  return /^#\[(\w+::)*(test|rstest|test_case)\b/m.test(marks) ? { name: fn.name, marks } : undefined;
}

/** The items that are compiled only for tests. */
function testItemsIn(parent: SgNode): SgNode[] {
  const items: SgNode[] = [];
  let isMarked = false;
  for (const item of parent.namedChildren()) {
    const kind = kindOf(item);
    if (kind === "inner_attribute_item" && TEST_ATTRIBUTE.test(item.text())) return [...items, parent];
    if (kind === "attribute_item") isMarked ||= TEST_ATTRIBUTE.test(item.text());
    if (isAttributeOrComment(item)) continue;
    const body = kind === "mod_item" && item.field("body");
    if (isMarked) items.push(item);
    else if (body) items.push(...testItemsIn(body));
    isMarked = false;
  }
  return items;
}

/** The `cfg` attributes that give tests other product code than users get. */
function testOnlyConditions(file: ParsedFile): SgNode[] {
  const { text } = file;
  if (!/#\[cfg\(.*not\(test|^[ \t]+#\[cfg\(.*test/m.test(text)) return [];
  return findKinds(file.root, ["attribute_item"], "^#\\[cfg\\(.*\\btest\\b").filter((attribute) => {
    const item = attribute.nextAll().find((next) => !isAttributeOrComment(next));
    const kind = kindOf(item);
    if (kind === "use_declaration" || attribute.text().includes('"')) return false;
    if (file.routineAround(attribute)) return !kind.includes("field");
    if (!attribute.text().replace(/\s+/g, "").includes("not(test)")) return false;
    if (!/^(function|const|static)_item$/.test(kind)) return /^(impl|mod)_item$/.test(kind);
    // An item with no second definition, such as `main`, is only left out of the tests.
    return text.split(new RegExp(`\\b(?:fn|const|static|use .*) ?\\b${item?.field("name")?.text()}\\b`)).length > 2;
  });
}

/** A `catch_unwind` whose result is neither unwrapped nor kept under a name. */
function swallowsFailure(statement: SgNode): boolean {
  const text = statement.text();
  if (!/^(let _ = )?[\w:]*catch_unwind\(/.test(text)) return false;
  return /\)(\.ok\(\))?;?$/.test(text) && !/\)\s*\.(unwrap|expect)\w*\([^()]*\);?$/.test(text);
}

export default {
  kinds,
  idioms,
  testRunners: ["nextest"],
  macroAsCall: (text) => parse("arguments.rs", `const _:()=f(${text});`)?.child(0)?.field("value"),
  swallowsFailure,
  suppression: {
    pattern: /allow\((.*[ ,])?(warnings|unused|clippy::(all|correctness))\s*[,)]/,
    kinds: ["attribute_item", "inner_attribute_item"],
  },
  testCase,
  inlineTests: (file) => (/[[(:]\s*(rs)?test|\[bench/.test(file.text) ? testItemsIn(file.root) : []),
  testOnlyConditions,
  hasNoInheritance: true,
} satisfies CheckRules;
