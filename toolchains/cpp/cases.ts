import { lineOf, namedChildren, parse, type SgNode } from "forge-agent/kit";

const GOOGLE = new Set(["TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P", "GTEST_TEST"]);
const NAMED = /^(CATCH_|DOCTEST_)?(TEMPLATE_)?(TEST_CASE(_FIXTURE|_METHOD|_TEMPLATE)?|SCENARIO)$/;

/** A test case as a macro declares it. */
export interface DeclaredCase {
  macro: string;
  /** `Suite.Case` for GoogleTest, and the title for Catch2 and doctest. */
  title: string;
  /** Set for GoogleTest. */
  suite?: string;
  /** The name, or the string literal, that tells it from the others. */
  name: SgNode;
  /** The macro call, and the body that follows it. */
  head: SgNode;
  body: SgNode;
  line: number;
}

/** The grammar reads `TEST(A, B) {…}` as a function, and `TEST_CASE("a") {…}` as a call followed by a block. */
export function casesIn(root: SgNode): DeclaredCase[] {
  const macros = root.findAll({ rule: { kind: "identifier", regex: "TEST|SCENARIO" } });
  return macros.flatMap((macro): DeclaredCase[] => {
    const call = macro.parent();
    const head = call?.parent();
    const list = macro.next();
    const body =
      head?.kind() === "function_definition"
        ? head.field("body")
        : head?.nextAll().find((node) => node.kind() !== "comment");
    if (!head || !list || body?.kind() !== "compound_statement") return [];
    const shared = { macro: macro.text(), head, body, line: lineOf(macro) };
    if (GOOGLE.has(macro.text())) {
      const [suite, name] = namedChildren(list);
      return suite && name ? [{ ...shared, title: `${suite.text()}.${name.text()}`, suite: suite.text(), name }] : [];
    }
    const name = NAMED.test(macro.text()) && list.find({ rule: { kind: "string_literal" } });
    return name ? [{ ...shared, title: name.text().slice(1, -1).replace(/\\(.)/g, "$1"), name }] : [];
  });
}

export function casesOfFile(path: string, text: string | null): DeclaredCase[] {
  const root = text && ["TEST", "SCENARIO"].some((word) => text.includes(word)) && parse(path, text);
  return root ? casesIn(root) : [];
}

/** The titles that a reported id may stand for: `Instance/Suite/0.Case/1`, `Scenario: title`, `title - int`, `title<int>`. */
export function titlesOf(id: string): string[] {
  const [suite = [], name = []] = id.split(".").map((part) => part.split("/"));
  const google = suite.map((part) => `${part}.${name[0]}`);
  return [id, ...google, id.replace(/^\s*Scenario: /, ""), id.replace(/ - .*$|<.*>$/, "")];
}
