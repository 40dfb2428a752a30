import {
  type FunctionSyntax,
  fieldText,
  insertAt,
  kindOf,
  type MarkedFile,
  type MarkerSyntax,
  namedChildren,
  nodesOf,
  type SgNode,
  type Splice,
  spanOf,
} from "forge-agent/kit";

const isDocstring = (statement?: SgNode): boolean =>
  kindOf(statement) === "expression_statement" && /^(concatenated_)?string$/.test(kindOf(statement?.child(0)));

function statementsOf(block: SgNode): SgNode[] {
  const statements = namedChildren(block);
  return isDocstring(statements[0]) ? statements.slice(1) : statements;
}

function functions(root: SgNode): FunctionSyntax[] {
  return nodesOf(root, "function_definition").flatMap((definition) => {
    const body = definition.field("body");
    const node = kindOf(definition.parent()) === "decorated_definition" ? (definition.parent() as SgNode) : definition;
    const scope = node.parent()?.parent();
    const owner = kindOf(scope) === "class_definition" ? fieldText(scope, "name") : undefined;
    // Numba and its like compile a body that may call no Python.
    const isUnmarkable = /^@[\w.]*(jit|vectorize)\b/m.test(node.text().split(/\bdef\b/, 1)[0] ?? "");
    const docstring = namedChildren(body).slice(0, 1).find(isDocstring);
    return body ? [{ node, body, name: fieldText(definition, "name"), owner, docstring, isUnmarkable }] : [];
  });
}

/** A statement with a block of its own can't follow a semicolon. */
function insertBefore(statement: SgNode, code: string, { text }: MarkedFile): Splice {
  const { start } = spanOf(statement);
  const indent = text.slice(text.lastIndexOf("\n", start) + 1, start);
  const isCompound = statement.find({ rule: { kind: "block" } }) !== null;
  return insertAt(start, isCompound ? `${code}\n${indent}` : `${code}; `);
}

/** Tests often replace `open` and `os`, so this uses the module beneath them. */
function support({ root, name, marks }: MarkedFile): Splice[] {
  const first = statementsOf(root).find((statement) => kindOf(statement) !== "future_import_statement");
  const helper = `def _${name}(index, seen=set(), posix=__import__("posix")):
    if index not in seen:
        posix.close(posix.open("${marks}" + "%d" % index, posix.O_CREAT | posix.O_WRONLY))
        seen.add(index)
`;
  return first ? [insertAt(spanOf(first).start, helper)] : [];
}

export const markers: MarkerSyntax = {
  functions,
  blocks: (root) =>
    nodesOf(root, "block")
      .filter((block) => !["class_definition", "match_statement"].includes(kindOf(block.parent())))
      .map(statementsOf),
  marker: (index, { name }) => `_${name}(${index})`,
  exits: ["return_statement", "raise_statement", "break_statement", "continue_statement"],
  support,
  insertBefore,
  earlyReturn: () => "return",
  placeholder: /^(raise\b|return NotImplemented$|del \w+(, \w+)*$)/,
  platformCheck: /\b(sys\.(platform|version_info)|os\.name|platform\.(system|machine)|(IS_)?(WINDOWS|MACOS))\b/,
  mainBlocks: (root) =>
    root.children().filter((node) => kindOf(node) === "if_statement" && /__name__/.test(fieldText(node, "condition"))),
};
