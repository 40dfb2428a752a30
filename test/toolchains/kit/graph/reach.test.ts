import { reachBy } from "forge-agent/kit";
import { expect, test } from "vitest";
import { graphOf, inlinePool, roleByName, treeOf } from "../../../support/graph.ts";

// In each project `top` imports `low`, one test imports `top`, and another test imports something else.
const PROJECTS = {
  python: {
    "src/shop/__init__.py": "",
    "src/shop/low.py": "def low(): pass",
    "src/shop/top.py": "from . import low",
    "src/other.py": "import json",
    "tests/test_top.py": "from shop.top import x",
    "tests/test_other.py": "import other",
  },
  typescript: {
    "package.json": '{"devDependencies": {"vitest": "4"}}',
    "src/low/index.ts": "export const low = 1;",
    "src/top.ts": 'export * from "./low/index.js";',
    "src/other.js": 'require("node:fs")',
    "test/top.test.ts": 'import "vitest"; import { low } from "@/top";',
    "test/other.test.js": 'await import("../src/other")',
  },
  go: {
    "go.mod": "module example.com/shop // the shop\r\n",
    "low/low.go": "package low\nfunc Low() {}",
    "top.go": 'package shop\nimport "example.com/shop/low"\nfunc Top() { low.Low() }',
    "top_test.go": "package shop\nfunc TestTop() { Top() }",
    "other/other_test.go": 'package other\nimport "fmt"',
  },
  rust: {
    "shop/Cargo.toml": '[package]\nname = "the-shop"',
    "shop/src/lib.rs": "pub mod top;\nmod low;",
    "shop/src/low/mod.rs": "pub fn low() {}",
    "shop/src/top.rs": "use crate::{low::low as l};",
    "shop/tests/top.rs": "use the_shop::top;",
    "other/Cargo.toml": '[package]\nname = "other"',
    "other/src/lib.rs": "#[test] fn works() {}",
  },
  java: {
    "src/main/java/a/Low.java": "package a; public class Low {}",
    "src/main/java/b/Top.java": "package b; import a.*; public class Top { Low low; }",
    "src/test/java/b/TopTest.java": "package b; class TopTest { void t() { new Top(); } }",
    "src/test/java/b/OtherTest.java": "package b; class OtherTest {}",
  },
  cpp: {
    "include/shop/low.h": "int low();",
    "src/top.cpp": "#include <shop/low.h>\nint top() { return low(); }",
    "include/api.h": "int top();",
    "tests/top_test.cpp": '#include "api.h"\nTEST(A, B) { top(); }',
    "tests/other_test.cpp": "#include <vector>\nTEST(A, C) {}",
  },
};

test.each(Object.entries(PROJECTS))("imports and reach in %s", async (_, files) => {
  const named = (pattern) => Object.keys(files).find((path) => pattern.test(path));
  const [low, top, topTest] = [named(/low/i), named(/^(?!.*test).*top/i), named(/^(?=.*test).*top/i)];
  const graph = await graphOf(files);
  expect(graph.importsOf(top)).toContain(low);
  expect(graph.importersOf(low)).toContain(top);
  expect(graph.testsReaching([low])).toEqual([topTest]);
});

test.each([
  ["python", "tests/test_other.py", "import subprocess"],
  ["python", "tests/test_other.py", "importlib.import_module(name)"],
  ["python", "tests/test_other.py", 'patch("shop.low.low")'],
  ["typescript", "test/other.test.js", 'import "../dist/bundle.js"'],
  ["typescript", "test/other.test.js", "require(name)"],
  ["typescript", "test/other.test.js", 'import "node:child_process"'],
  ["go", "other/other_test.go", 'package other\nimport "os/exec"'],
  ["rust", "other/src/lib.rs", "#[test] fn works() { assert!(the_shop::top::x()) }"],
  ["java", "src/test/java/b/OtherTest.java", "import org.springframework.boot.X; class OtherTest {}"],
  ["cpp", "tests/other_test.cpp", 'TEST(A, C) { system("./shop"); }'],
])("a %s test that may reach the file counts: %s, %s", async (language, path, text) => {
  const files = { ...PROJECTS[language], [path]: text };
  const low = Object.keys(files).find((one) => /low/i.test(one));
  expect((await graphOf(files)).testsReaching([low])).toContain(path);
});

test("a fixture's imports count for the tests under it", async () => {
  const graph = await graphOf({ ...PROJECTS.python, "tests/conftest.py": "from shop import low" });
  expect(graph.testsReaching(["src/shop/low.py"])).toContain("tests/test_other.py");
});

test("it never says that no test reaches a file", async () => {
  const tree = treeOf({ ...PROJECTS.python, "src/lonely.py": "", "data.json": "{}" });
  const reach = (paths) => reachBy(roleByName)(tree, paths, { pool: inlinePool() });
  for (const path of ["src/lonely.py", "data.json", "gone.py"])
    expect(await reach(["src/other.py", path])).toBeUndefined();
  expect(await reach(["src/other.py"])).toEqual(["tests/test_other.py"]);
});

test("a blob is parsed once, wherever it moves", async () => {
  const rows = new Map();
  const table = { get: (key) => rows.get(key), putSync: (key, row) => rows.set(key, row), transactionSync: (f) => f() };
  const reading = { pool: inlinePool(), cache: { table: () => table } };
  await graphOf({ "a.py": "def a(): pass", "b.py": "import a" }, reading);
  const graph = await graphOf({ "lib/a.py": "def a(): pass", "b.py": "import lib.a" }, reading);
  expect(reading.pool.files).toBe(3);
  expect(graph.packages().get(".").imports).toEqual(["lib"]);
});

test("a Rust module may have a name that every JavaScript object has", async () => {
  const graph = await graphOf({
    "Cargo.toml": '[package]\nname = "shop"',
    "src/lib.rs": "mod constructor;",
    "src/constructor.rs": "",
  });
  expect(graph.importsOf("src/lib.rs")).toEqual(["src/constructor.rs"]);
});
