import { parse } from "forge-agent/kit";
import { describe, expect, test } from "vitest";
import { splice } from "#kit";
import { mergeCMake } from "../../../toolchains/cpp/cmake-merge.ts";
import { parseCMake } from "../../../toolchains/cpp/cmake-syntax.ts";
import dialect from "../../../toolchains/cpp/dialect.ts";
import { programExpectations } from "../../../toolchains/cpp/expectations.ts";
import { treeOf } from "../../support/graph.ts";

function wrong(text) {
  const root = parse("a_test.cpp", text);
  const [first] = dialect.tests(root);
  const edits = first ? dialect.expectations(first, root) : programExpectations(root);
  return edits.map((edit) => splice(text, first ? [edit, dialect.mark(first, "X")] : [edit]));
}

describe("the tripwire's wrong value", () => {
  test.each([
    ['TEST(A, B) { EXPECT_EQ(f(), 5) << "é"; }', 'TEST(A, BX) { EXPECT_EQ(f(), 42) << "é"; }'],
    ["TEST_F(A, B) { ASSERT_EQ(f(), g()); }", "TEST_F(A, BX) { ASSERT_EQ(1, 38); }"],
    ['TEST_CASE("a b", "[c]") { CHECK(f() == "x"); }', 'TEST_CASE("a bX", "[c]") { CHECK(f() == "x~wrong~"); }'],
    ['TEST_CASE_METHOD(F, "a") { REQUIRE_FALSE(f()); }', 'TEST_CASE_METHOD(F, "aX") { REQUIRE_FALSE(!(f())); }'],
    [
      "void t() { TEST_ASSERT(f()); } int CDECL main() { RUN_TEST(t); }",
      "void t() { TEST_ASSERT(!(f())); } int CDECL main() { RUN_TEST(t); }",
    ],
    ["void t() { assert(f()); } int main() { t(); }", "void t() { assert(!(f())); } int main() { t(); }"],
  ])("%s", (text, edited) => expect(wrong(text)).toEqual([edited]));

  test.each([
    "TEST(A, B) { for (auto x : xs) EXPECT_EQ(x, 5); }",
    "TEST(A, B) { EXPECT_NE(f(), 5); }",
    "TYPED_TEST_P(A, B) { EXPECT_EQ(f(), 5); }",
    "int main() { if (!ready()) exit(0); assert(f()); }",
    "int main() {\n#ifdef _WIN32\nassert(f());\n#endif\n}",
    "void t() { assert(f()); } int main() { if (slow) t(); }",
  ])("is not put where the test could still pass: %s", (text) => expect(wrong(text)).toEqual([]));
});

test("a case is found by the id of any instance", () => {
  const [google, scenario] = dialect.tests(parse("a.cpp", 'TEST_P(A, B) {} SCENARIO("it works") {}'));
  expect(dialect.restOf(google, "Small/A.B/1")).toBe("/1");
  expect(dialect.restOf(google, "A.BC")).toBeUndefined();
  expect(dialect.restOf(scenario, "Scenario: it works")).toBe("");
});

test("CMake is read with its comments, quotes and brackets", () => {
  expect(parseCMake('\uFEFF#[[ a(\n) ]] IF (A AND (B)) # c)\r\nset(X "a ) #\\"" [=[ ]] ]=] -DY="z z")')).toEqual([
    { name: "if", args: ["A", "AND", "(", "B", ")"] },
    { name: "set", args: ["X", '"a ) #\\""', "[=[ ]] ]=]", '-DY="z z"'] },
  ]);
});

describe("CMake under the original tests", () => {
  const script = "add_library(lib a.cpp)\nadd_executable(t tests/t.cpp)\nadd_test(NAME t COMMAND t)\n";
  function merged(after, more = {}, before = script) {
    const base = { "CMakeLists.txt": before, "tests/t.cpp": "" };
    const changed = { "CMakeLists.txt": after, ...more };
    const files = Object.entries(changed).map(([path, text]) => ({ path, before: base[path] ?? null, after: text }));
    return mergeCMake({ base: treeOf(base), head: treeOf({ ...base, ...changed }), files }, () => false)[
      "CMakeLists.txt"
    ];
  }

  test.each([
    "set_tests_properties(t PROPERTIES PASS_REGULAR_EXPRESSION .)",
    "set_property(TEST t PROPERTY ENVIRONMENT LENIENT=1)",
    "add_definitions(-DNDEBUG)",
    "target_compile_options(t PRIVATE -include quiet.h)",
    'string(APPEND CMAKE_CXX_FLAGS " -DNDEBUG")',
    "set_target_properties(t PROPERTIES CROSSCOMPILING_EMULATOR true)",
  ])("loses %s", (added) => expect(merged(script + added)).toBe(script));

  test("is the head's where it only adds sources, dependencies, warnings and a test program", () => {
    const more =
      "target_link_libraries(t m)\nadd_compile_options(-Wall)\nset(CMAKE_CXX_FLAGS -std=c++20)\nadd_executable(u tests/u.cpp)\nadd_test(NAME u COMMAND u)";
    expect(merged(script.replace("a.cpp", "a.cpp b.cpp") + more, { "tests/u.cpp": "" })).toBeUndefined();
  });

  test("keeps only the new defines that the product reads", () => {
    const after = `${script}target_compile_definitions(lib PUBLIC RATE=2 SKIP_HARD)`;
    expect(merged(after, { "a.cpp": "int rate = RATE;" })).toBe(
      `${script}target_compile_definitions(lib PUBLIC RATE=2)\n`,
    );
  });

  test("builds each old program from its old files, and the head's product", () => {
    const after = script.replace("tests/t.cpp", "b.cpp tests/easy.cpp");
    expect(merged(after, { "tests/easy.cpp": "" })).toContain("add_executable(t b.cpp tests/t.cpp)");
  });

  test("gets back the variables that a registration uses", () => {
    const before = `set(ARGS --all)\n${script.replace("COMMAND t", `COMMAND t \${ARGS}`)}`;
    expect(merged(before.replace("--all", "--easy"), {}, before)).toBe(before);
  });

  test("gets back a define that the head took away", () => {
    const before = `${script}target_compile_definitions(t PRIVATE HARD_CASES)\n`;
    expect(merged(script, {}, before)).toBe(before);
  });
});
