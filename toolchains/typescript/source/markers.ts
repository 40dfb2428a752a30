import {
  type FunctionSyntax,
  fieldNode,
  fieldText,
  insertAt,
  kindOf,
  type MarkedFile,
  type MarkerSyntax,
  namedChildren,
  nodesOf,
  type SgNode,
  type Splice,
} from "forge-agent/kit";
import { FUNCTIONS, isOf } from "./tests.js";

const DECLARED = ["function_declaration", "generator_function_declaration", "method_definition"];
const LOOPS = ["for_statement", "for_in_statement", "while_statement", "do_statement"];
const MAIN_CHECK = /require\.main|import\.meta\.main|process\.argv\[1\]/;

/** The name of the variable, field or property that a function is assigned to. */
function boundName(node: SgNode): string {
  const parent = node.parent();
  if (isOf(parent, "pair")) return fieldText(parent, "key");
  if (isOf(parent, "assignment_expression")) return fieldText(parent, "left").split(".").at(-1) ?? "";
  return isOf(parent, "variable_declarator", "public_field_definition") ? fieldText(parent, "name") : "";
}

function functions(root: SgNode): FunctionSyntax[] {
  return nodesOf(root, ...DECLARED, ...FUNCTIONS).flatMap((node) => {
    const body = node.field("body");
    if (!body) return [];
    const ancestors = node.ancestors();
    const name = boundName(node) || fieldText(node, "name");
    const isNested = ancestors.some((outer) => isOf(outer, ...DECLARED, ...FUNCTIONS));
    const isShortArgument = !isOf(body, "statement_block") && isOf(node.parent(), "arguments", "array");
    const isCallback = !isOf(node, ...DECLARED) && (isNested || isShortArgument);
    const owner = fieldText(ancestors.find((outer) => isOf(outer, "class_body"))?.parent(), "name");
    return [{ node, body, name, owner, isCallback }];
  });
}

/** Directives and the call of `super` must stay first, and overloads must stay beside their function. */
function statementsOf(block: SgNode): SgNode[] {
  const statements = namedChildren(block).slice(isOf(block, "switch_case") ? 1 : 0);
  const mustStay = (statement: SgNode) =>
    isOf(statement, "function_signature", "function_declaration") ||
    (isOf(statement, "expression_statement") && /^(["']use |super\s*\()/.test(statement.text()));
  return statements.filter((statement) => !mustStay(statement));
}

function bareBranches(root: SgNode): SgNode[] {
  const branches = [
    ...nodesOf(root, "if_statement").map((node) => fieldNode(node, "consequence")),
    ...nodesOf(root, "else_clause").map((node) => namedChildren(node)[0]),
    ...nodesOf(root, "arrow_function", ...LOOPS).map((node) => fieldNode(node, "body")),
  ];
  return branches.flatMap((branch) => (branch && !isOf(branch, "statement_block") ? branch : []));
}

/**
 * A hoisted function that needs no import and no types, so it fits any module system. Tests often replace the usual
 * ways to write a file, so it makes a link.
 */
function support({ text, name, marks }: MarkedFile): Splice[] {
  const helper = [
    `function ${name}(index = 0) {`,
    `var seen = ${name}; if (seen[index]) return;`,
    `var host = globalThis.process;`,
    `var fs = host.getBuiltinModule ? host.getBuiltinModule("fs") : host.mainModule.require("fs");`,
    `try { fs.symlinkSync("mark", "${marks}" + index); } catch (error) { if (error.code !== "EEXIST") throw error; }`,
    `seen[index] = true; }`,
  ];
  return [insertAt(text.length, `\n// @ts-ignore\n${helper.join(" ")}\n`)];
}

/** The condition is one that a type checker can't decide, and `never` leaves an inferred return type as it is. */
function earlyReturn({ node, body, name }: FunctionSyntax, path: string): string {
  const takesNoValue = name === "constructor" || node.children().some((child) => kindOf(child) === "set");
  const needsCast = /\.[cm]?tsx?$/.test(path) && !(takesNoValue && isOf(body, "statement_block"));
  return `if ([].length === 0) return${needsCast ? " undefined as never" : ""};`;
}

export const markers: MarkerSyntax = {
  functions,
  blocks: (root) =>
    nodesOf(root, "statement_block", "switch_case", "switch_default")
      .filter((block) => !isOf(block.parent(), "internal_module", "module", "ambient_declaration"))
      .map(statementsOf),
  marker: (index, { name }) => `${name}(${index});`,
  exits: ["return_statement", "throw_statement", "break_statement", "continue_statement"],
  support,
  bareBranches,
  wrap: (branch, code) => [isOf(branch.parent(), "arrow_function") ? `{ ${code} return ` : `{ ${code} `, " }"],
  earlyReturn,
  placeholder: /^(throw\b|(return )?Promise\.resolve\(\);?$|void \w+;?$)/,
  platformCheck: /\b(process\.(platform|arch)|os\.(platform|type)|is(Windows|MacOS)|IS_WINDOWS)\b/,
  mainBlocks: (root) =>
    root.children().filter((node) => isOf(node, "if_statement") && MAIN_CHECK.test(fieldText(node, "condition"))),
};
