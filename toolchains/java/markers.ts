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

const LOOPS = ["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];
const DEFAULTS: Record<string, string> = {
  void_type: "",
  boolean_type: " false",
  integral_type: " 0",
  floating_point_type: " 0",
};

const functions = (root: SgNode): FunctionSyntax[] =>
  nodesOf(root, "method_declaration", "constructor_declaration", "compact_constructor_declaration").flatMap((node) => {
    const body = node.field("body");
    const owner = fieldText(node.parent()?.parent(), "name");
    return body ? [{ node, body, name: fieldText(node, "name"), owner }] : [];
  });

function bareBranches(root: SgNode): SgNode[] {
  const branches = [
    ...nodesOf(root, "if_statement").flatMap((node) => [node.field("consequence"), node.field("alternative")]),
    ...nodesOf(root, ...LOOPS).map((node) => fieldNode(node, "body")),
  ];
  return branches.flatMap((branch) => (branch && kindOf(branch) !== "block" ? branch : []));
}

/** A class of its own, so that the product's classes gain no member. */
function support({ text, name, marks, count }: MarkedFile): Splice[] {
  const helper = `
final class ${name} {
  private static final boolean[] SEEN = new boolean[${count}];

  static void at(int index) {
    if (SEEN[index]) return;
    try {
      new java.io.File("${marks}" + index).createNewFile();
    } catch (java.io.IOException error) {
      throw new java.lang.Error(error);
    }
    SEEN[index] = true;
  }
}
`;
  return [insertAt(text.length, helper)];
}

export const markers: MarkerSyntax = {
  functions,
  blocks: (root) =>
    nodesOf(root, "block", "constructor_body", "switch_block_statement_group").map((block) =>
      namedChildren(block).filter(
        (node) => !["switch_label", "explicit_constructor_invocation"].includes(kindOf(node)),
      ),
    ),
  marker: (index, { name }) => `${name}.at(${index});`,
  exits: ["return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement"],
  support,
  bareBranches,
  // A constructor can't return before it has set its final fields.
  earlyReturn: ({ node }) =>
    kindOf(node) === "method_declaration"
      ? `if (true) return${DEFAULTS[kindOf(node.field("type"))] ?? " null"};`
      : undefined,
  placeholder: /^throw\b/,
  platformCheck: /"os\.(name|arch)"|@(En|Dis)abledOnOs\b|\bIS_(OS_)?WINDOWS\b|\bisWindows\b/,
};
