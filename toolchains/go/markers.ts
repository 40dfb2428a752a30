import {
  childrenOfKind,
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
  spanOf,
} from "forge-agent/kit";

const functions = (root: SgNode): FunctionSyntax[] =>
  nodesOf(root, "function_declaration", "method_declaration").flatMap((node) => {
    const body = node.field("body");
    const owner = fieldNode(node, "receiver")?.find({ rule: { kind: "type_identifier" } });
    return body ? [{ node, body, name: fieldText(node, "name"), owner: owner?.text() }] : [];
  });

function support({ root, text, name, marks, count }: MarkedFile): Splice[] {
  const [clause] = childrenOfKind(root, "package_clause");
  const imports = ["os", "strconv", "sync"].map((path) => `; import ${name}${path} "${path}"`);
  const helper = `
var ${name}Once [${count}]${name}sync.Once

func ${name}(index int) {
	${name}Once[index].Do(func() {
		file, err := ${name}os.Create("${marks}" + ${name}strconv.Itoa(index))
		if err != nil {
			panic(err)
		}
		file.Close()
	})
}
`;
  return clause ? [insertAt(spanOf(clause).end, imports.join("")), insertAt(text.length, helper)] : [];
}

/** `*new(T)` is the zero value of any type. Named results have theirs already. */
function earlyReturn({ node }: FunctionSyntax): string {
  const result = fieldNode(node, "result");
  const results = kindOf(result) === "parameter_list" ? namedChildren(result) : undefined;
  if (!result || results?.some((one) => fieldNode(one, "name"))) return "if true { return };";
  const types = results?.map((one) => fieldText(one, "type")) ?? [result.text()];
  return `if true { return ${types.map((type) => `*new(${type})`).join(", ")} };`;
}

export const markers: MarkerSyntax = {
  functions,
  blocks: (root) => nodesOf(root, "statement_list").map(namedChildren),
  marker: (index, { name }) => `${name}(${index});`,
  exits: ["return_statement", "break_statement", "continue_statement", "goto_statement"],
  support,
  earlyReturn,
  placeholder: /^(panic\(|_ = \w+$)/,
  platformCheck: /\bruntime\.GO(OS|ARCH)\b/,
  conditionalCode: (root) =>
    childrenOfKind(root, "comment").some((comment) => /^\/\/(go:build| \+build) /.test(comment.text()))
      ? [spanOf(root)]
      : [],
};
