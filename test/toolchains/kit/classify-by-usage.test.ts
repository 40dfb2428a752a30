import { expect, test } from "vitest";
import { go } from "../../../dist/toolchains/go/index.js";
import { java } from "../../../dist/toolchains/java/index.js";
import { python } from "../../../dist/toolchains/python/index.js";
import { rust } from "../../../dist/toolchains/rust/index.js";
import { typescript } from "../../../dist/toolchains/typescript/index.js";
import { inlinePool } from "../../support/graph.ts";
import { changeOf } from "../python/trees.ts";

const reading = { pool: inlinePool() };
const CARGO = { "Cargo.toml": '[package]\nname = "a"' };
const GO = { "go.mod": "module m\n" };
const CHECKS = { "pytest.ini": "[pytest]\npython_files = check_*.py\npython_functions = check_*\n" };

const CODE = new Map([
  [go, "z.go"],
  [java, "Z.java"],
  [python, "z.py"],
  [rust, "src/z.rs"],
  [typescript, "z.js"],
]);
const exporting = (path) => ({ "package.json": JSON.stringify({ exports: { "./more": { import: path } } }) });
const USES_CHECK = { ...GO, "a_test.go": 'package a\nimport "m/check"' };

/** Whether an edit to the last of these files, beside one to the product, is taken back under the original tests. */
async function goesBack(toolchain, files) {
  const path = Object.keys(files).at(-1);
  const overlay = await toolchain.originalTests(
    changeOf(files, { [CODE.get(toolchain)]: "", [path]: `${files[path]}\n` }),
    () => false,
    reading,
  );
  return overlay?.restore.includes(path) ?? false;
}

test.each([
  [
    "data beside the code",
    typescript,
    { "src/a.js": "// see fixtures/\nlet fixtures;", "src/fixtures/cases.json": "" },
  ],
  ["a helper", typescript, { "src/a.stories.js": 'import "./testUtils.js";', "src/testUtils.js": "" }],
  [
    "a fixture that is a package",
    typescript,
    { "a.test.js": '"fixtures"', "fixtures/package.json": '{"main":"a.js"}', "fixtures/a.js": "" },
  ],
  ["a helper under a wildcard export", typescript, { ...exporting("./src/*.js"), "src/testUtils.js": "" }],
  ["a test script that is `main`", typescript, { "package.json": '{"main":"a.test.js"}', "a.test.js": "" }],
  ["a helper that the product imports", typescript, { "a.js": 'import "./test/same.js";', "test/same.js": "" }],
  ["a test of any name", typescript, { "src/a.check.js": 'test("a", () => { expect(1).toBe(1); });' }],
  [
    "Vitest's set-up",
    typescript,
    { "vite.config.ts": 'f({ test: { setupFiles: ["./src/boot"] } })', "src/boot.ts": "" },
  ],
  ["Jest's set-up", typescript, { "a/package.json": '{"jest":{"setupFiles":["<rootDir>/boot.js"]}}', "a/boot.js": "" }],
  ["the script's set-up", typescript, { "package.json": '{"scripts":{"test":"mocha -r ./boot.js"}}', "boot.js": "" }],
  ["a helper of any name", go, { ...USES_CHECK, "check/same.go": 'package check\nimport "testing"' }],
  ["data of any name", python, { "test_a.py": 'open("data/sums.csv")', "data/sums.csv": "" }],
  ["Go's data under tests/", go, { "a.go": 'package a\nvar mode = "tests"', "tests/a.txt": "" }],
  ["what is expected", python, { "a.py": "", "expected_output.txt": "" }],
  ["a test that pytest is told of", python, { ...CHECKS, "check_a.py": "def check_a(): ..." }],
  ["data of inline tests", rust, { "src/lib.rs": '#[test]\nfn a() { read("fixtures/a"); }', "fixtures/a": "" }],
  ["a module of inline tests", rust, { ...CARGO, "src/lib.rs": "#[cfg(test)]\nmod fixtures;", "src/fixtures.rs": "" }],
  ["a helper of inline tests", rust, { ...CARGO, "src/lib.rs": "#[cfg(test)]\nmod a_tests;", "src/a_tests.rs": "" }],
])("%s is the tests'", async (_, toolchain, files) => expect(await goesBack(toolchain, files)).toBe(true));

test.each([
  ["an imported module", python, { "a.py": "from fixtures import x", "fixtures.py": "" }],
  ["a module with tests of its own", python, { "test_fixtures.py": "", "fixtures.py": "" }],
  ["a Django app", python, { "settings.py": 'APPS = ["fixtures.apps.Config"]', "fixtures/models.py": "" }],
  ["what Django loads", python, { "a/migrate.py": 'call_command("loaddata", "x")', "a/fixtures/x.json": "" }],
  ["a module named like a test", python, { "a.py": "import ab_test", "ab_test.py": "" }],
  ["a module that pytest is told of", python, { ...CHECKS, "a.py": "import check_a", "check_a.py": "" }],
  ["a folder named like tests", typescript, { "a.js": 'import "./specs/b.js";', "specs/b.js": "", "specs/c.js": "" }],
  ["data named like tests", typescript, { "a.js": 'read("./specs/api.json");', "specs/api.json": "" }],
  ["an exported module", typescript, { ...exporting("./src/testing.js"), "src/testing.js": "" }],
  ["the source of an export", typescript, { ...exporting("./dist/test-utils.js"), "src/test-utils.ts": "" }],
  ["an exported folder", typescript, { ...exporting("./src/testing/index.js"), "src/testing/fake.js": "" }],
  [
    "an exported matcher",
    typescript,
    { ...exporting("./is.js"), "a.test.js": 'import "./is.js";', "is.js": 'import "vitest";' },
  ],
  ["an entry point", typescript, { "package.json": '{"exports":{"require":"./main.js"}}', "main.js": "" }],
  [
    "a polyfill",
    typescript,
    { ".mocharc.json": '{"require":"./fill.js"}', "a.js": 'import "./fill.js";', "fill.js": "" },
  ],
  ["a module that only tests use", go, { ...USES_CHECK, "check/same.go": "package check // for testing" }],
  ["a module that asserts", typescript, { "a.test.js": 'import "./main.js";', "main.js": 'import "node:assert";' }],
  [
    "data in a folder that it reads",
    python,
    { "a.py": 'glob("data/*")', "test_a.py": '"data/a.csv"', "data/a.csv": "" },
  ],
  ["a manifest that a test reads", python, { "test_a.py": 'open("manifest.json")', "manifest.json": "" }],
  ["embedded data", go, { "a.go": "package a\n//go:embed fixtures/*\nvar f embed.FS", "fixtures/a.txt": "" }],
  ["a package", go, { ...GO, "a.go": 'package a\nimport "m/internal/testimonials"', "internal/testimonials/a.go": "" }],
  ["a public module", rust, { ...CARGO, "src/lib.rs": "pub mod fixtures;", "src/fixtures.rs": "" }],
  ["a module named like snapshots", rust, { ...CARGO, "src/lib.rs": "mod snapshots;", "src/snapshots/mod.rs": "" }],
  ["all of src/main", java, { "src/main/resources/fixtures/a.json": "" }],
])("%s is the product's", async (_, toolchain, files) => expect(await goesBack(toolchain, files)).toBe(false));

test("a helper doesn't become the product's by an import that the change adds", async () => {
  const change = changeOf(
    { "a.js": "", "testUtils.js": "" },
    { "a.js": 'import "./testUtils.js";', "testUtils.js": ";" },
  );
  expect((await typescript.originalTests(change, () => false, reading)).restore).toEqual(["testUtils.js"]);
});

test("a fixture stays with its test on the old code, unless it is all that changed", async () => {
  const edits = { "fixtures/a.json": "1", "test_a.py": 'def test_a(): open("fixtures/a.json")' };
  const restored = async (more) => (await python.testsOnBase(changeOf({}, { ...edits, ...more }), reading)).restore;
  expect(await restored({ "a.py": "" })).toEqual(["a.py"]);
  expect(await restored({})).toEqual(["fixtures/a.json"]);
});

test("what may be a public module doesn't go back with a test that was edited, and is missing from the old code", async () => {
  const before = { "testing.py": "A = 1", "test_a.py": "import testing\ndef test_a(): assert testing.A == 1" };
  const change = changeOf(before, {
    "a.py": "",
    "testing.py": "A = 2",
    "test_a.py": before["test_a.py"].replace("1", "2"),
  });
  for (const file of change.files) file.churn = 2;
  expect((await python.originalTests(change, () => false, reading)).restore).toEqual(["test_a.py"]);
  expect((await python.testsOnBase(change, reading)).restore).toEqual(["a.py", "testing.py"]);
});

test("changed alone, what may be public stays, and a plain helper goes back even if the change exports it", async () => {
  const restored = async (path, more) => {
    const before = { "package.json": "{}", "a.test.js": `import "./${path}";`, [path]: "" };
    return (await typescript.originalTests(changeOf(before, { [path]: ";", ...more }), () => false, reading))?.restore;
  };
  expect(await restored("testing.js")).toBeUndefined();
  expect(await restored("testUtils.js", exporting("./testUtils.js"))).toContain("testUtils.js");
});
