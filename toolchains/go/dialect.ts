import { type Dialect, declarationsOf, flipLiterals, nodesOf, swapOperators } from "forge-agent/kit";
import { isTestName } from "./declared-tests.js";
import { expectations } from "./expectations.js";
import { markers } from "./markers.js";
import { roleOf } from "./project.js";

const dialect: Dialect = {
  roleOf,
  tests: (root, path) =>
    (path.endsWith("_test.go") ? root.children() : []).flatMap((node) => {
      const nameNode = node.is("function_declaration") ? node.field("name") : null;
      return nameNode && isTestName(nameNode.text()) ? [{ name: nameNode.text(), scope: [], node, nameNode }] : [];
    }),
  expectations,
  declarations: (root) => [
    ...declarationsOf(
      root,
      ["function_declaration", "method_declaration", "type_spec", "type_alias", "method_elem"],
      ["const_spec", "field_declaration"],
    ),
    ...root.children().flatMap((node) => (node.is("var_declaration") ? declarationsOf(node, [], ["var_spec"]) : [])),
  ],
  mutations: (root) => [
    ...swapOperators(root, ["binary_expression", "assignment_statement", "inc_statement"], { "++": "--" }),
    ...nodesOf(root, "function_declaration", "method_declaration").flatMap((node) =>
      flipLiterals(node, ["true", "false", "int_literal"]),
    ),
  ],
  markers,
  restOf({ name }, id) {
    const at = `${id}/`.indexOf(`.${name}/`);
    return at < 0 ? undefined : id.slice(at + name.length + 1);
  },
  embeddedPaths: (root, path) =>
    (path.endsWith(".go") ? nodesOf(root, "comment") : [])
      .map((comment) => comment.text())
      .filter((text) => text.startsWith("//go:embed"))
      .flatMap((text) => text.split(/[\s:]+/)),
  separator: "\n\n",
};

export default dialect;
