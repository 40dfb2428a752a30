import { execFileSync } from "node:child_process";
// The kit's source-reading steps, driven by Python's dialect.
import { describe, expect, test } from "vitest";
import { python } from "../../../dist/toolchains/python/index.js";
import { inlinePool } from "../../support/graph.ts";
import { changeOf } from "./trees.ts";

const reading = { pool: inlinePool() };
const passed = (id) => ({ id, file: id.split("::")[0], status: "passed" });
const originals = (change, kept = []) => python.originalTests(change, (path) => kept.includes(path), reading);

const CODE = "def add(a, b):\n    return a + b\n";
const TEST = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n";
const BASE = { "calc.py": CODE, "test_calc.py": TEST, "test_other.py": "def test_other():\n    assert 1 == 1\n" };
const plus = (text) => text.replace(/\badd\b/g, "plus");

describe("successors", () => {
  const heirOf = async (edits, added, moves?) =>
    (
      await python.successors(
        changeOf(BASE, edits, moves),
        [passed("test_calc.py::test_add")],
        [passed(added)],
        reading,
      )
    )["test_calc.py::test_add"];
  const renamed = TEST.replace("test_add", "test_sum");

  test.each([
    ["a new name", { "test_calc.py": renamed }],
    ["a new name, comments and CRLF", { "test_calc.py": renamed.replace("5\n", "5  # é\n").replaceAll("\n", "\r\n") }],
    ["the product's rename", { "calc.py": plus(CODE), "test_calc.py": plus(renamed) }],
  ])("follow %s", async (_, edits) => {
    expect(await heirOf(edits, "test_calc.py::test_sum")).toBe("test_calc.py::test_sum");
  });

  test.each([
    ["another value", renamed.replace("5", "6")],
    ["another function", renamed.replace("add(2", "max(2")],
    ["a new decorator", renamed.replace("def ", "@swallow\ndef ")],
  ])("don't follow %s", async (_, text) => {
    expect(await heirOf({ "test_calc.py": text }, "test_calc.py::test_sum")).toBeUndefined();
  });

  test("match parameters one to one", async () => {
    const gone = ["[1]", "[2]"].map((rest) => passed(`test_calc.py::test_add${rest}`));
    const added = ["[2]", "[3]"].map((rest) => passed(`test_calc.py::test_sum${rest}`));
    expect(await python.successors(changeOf(BASE, { "test_calc.py": renamed }), gone, added, reading)).toEqual({
      "test_calc.py::test_add[2]": "test_calc.py::test_sum[2]",
    });
  });

  test("follow an inherited test when its file moves", async () => {
    const text = "class TestList(Contract):\n    kind = list\n";
    const change = changeOf(
      { "test_a.py": text },
      { "test_a.py": null, "test_b.py": text },
      { "test_b.py": "test_a.py" },
    );
    const [old, now] = ["test_a.py::TestList::test_len", "test_b.py::TestList::test_len"];
    expect(await python.successors(change, [passed(old)], [passed(now)], reading)).toEqual({ [old]: now });
  });
});

describe("the original tests", () => {
  const more = `${TEST}\n\ndef test_zero():\n    assert add(0, 0) == 0\n`;

  test("take only the changed file, and those that import it", async () => {
    const base = { ...BASE, "test_more.py": "from test_calc import *\n" };
    expect(await originals(changeOf(base, { "test_calc.py": more }))).toEqual({
      restore: ["test_calc.py"],
      edits: {},
      only: { files: ["test_calc.py", "test_more.py"] },
    });
  });

  test.each([
    ["data", { "tests/data.json": "{}" }],
    ["a hook", { "conftest.py": "x = 1\n" }],
    ["a test that alters a module", { "test_a.py": "import calc\n\n\ndef test_a():\n    calc.add = max\n" }],
    ["a test that calls for an effect", { "test_a.py": "import calc\n\n\ndef test_a():\n    calc.configure(1)\n" }],
    ["an import for its effect", { "test_a.py": "import patches\n\n\ndef test_a():\n    assert 1\n" }],
  ])("take the whole suite after %s", async (_, edits) => {
    expect(await originals(changeOf(BASE, edits))).toEqual({ restore: Object.keys(edits), edits: {} });
  });

  test.each([
    ["as it was", plus(CODE)],
    ["with a small edit", plus(CODE).replace("a + b", "a + b + 0")],
  ])("follow a function renamed %s", async (_, code) => {
    const { edits } = await originals(
      changeOf(BASE, { "calc.py": code, "test_calc.py": plus(TEST).replace("5", "6") }),
    );
    expect(edits).toEqual({ "test_calc.py": plus(TEST) });
  });

  test.each([
    ["is still there", `${CODE.replace("+", "-")}\n\n${plus(CODE)}`],
    ["is still there as an import", `from operator import sub as add\n\n\n${plus(CODE)}`],
    ["gave way to another", "def plus(*numbers):\n    total = 5\n    print(numbers)\n    return total\n"],
  ])("don't follow a function that %s", async (_, code) => {
    expect((await originals(changeOf(BASE, { "calc.py": code, "test_calc.py": plus(TEST) }))).edits).toEqual({});
  });

  test.each([
    ["10", { "test_a.py": "def test_a():\n    assert size() == MOST\n" }],
    ["11", {}],
  ])("follow a constant only with its value: %s", async (value, edits) => {
    const base = { "a.py": "LIMIT = 10\n", "test_a.py": "def test_a():\n    assert size() == LIMIT\n" };
    const change = changeOf(base, {
      "a.py": `MOST = ${value}\n`,
      "test_a.py": base["test_a.py"].replace("LIMIT", "MOST"),
    });
    expect((await originals(change)).edits).toEqual(edits);
  });

  test("leave a namesake alone", async () => {
    const code = "class Bag:\n    def get(self):\n        return 1\n";
    const text = "def test_a():\n    assert Bag().get() == {1: 1}.get(1)\n";
    const after = text.replace("Bag().get", "Bag().take");
    const change = changeOf(
      { "a.py": code, "test_a.py": text },
      { "a.py": code.replace("get", "take"), "test_a.py": after },
    );
    expect((await originals(change)).edits).toEqual({ "test_a.py": after });
  });

  test("follow a moved function in imports, attributes and the targets of mocks, but in no expected text", async () => {
    const text =
      'from calc import add, sub\n\n\n@patch("calc.add")\ndef test_a():\n    assert calc.add == "calc.add"\n';
    const base = { "calc.py": `${CODE}sub = 1\n`, "test_a.py": text };
    const change = changeOf(base, { "calc.py": "sub = 1\n", "ops/sums.py": CODE, "test_a.py": `${text}\n` });
    expect((await originals(change)).edits["test_a.py"]).toBe(
      'from ops.sums import add; from calc import sub\n\n\n@patch("ops.sums.add")\ndef test_a():\n    assert __import__("importlib").import_module("ops.sums").add == "calc.add"\n',
    );
  });

  test("keep the head's dependencies under the base's pytest settings", async () => {
    const base = {
      "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n',
      "setup.cfg": "[metadata]\nname = a\n",
    };
    const { edits } = await originals(
      changeOf(base, {
        "pyproject.toml": '[project]\ndependencies = ["x"]\n[tool.pytest.ini_options]\naddopts = "-k a"\n',
        "setup.cfg": "[metadata]\nname = b\n[tool:pytest]\naddopts = -p rig\n",
      }),
    );
    expect(edits["pyproject.toml"]).toMatch(/dependencies = \[ "x" \][\s\S]*addopts = "-q"/);
    expect(edits["setup.cfg"]).toBe("[metadata]\nname = b\n");
  });

  test("leave alone a file that may change, and its new helper", async () => {
    const change = changeOf(BASE, {
      "test_calc.py": `from tests.makers import one\n${TEST}`,
      "tests/makers.py": "one = 1\n",
    });
    expect((await originals(change, ["test_calc.py"])).restore).toEqual([]);
  });

  test("restore a doctest around the new code, and the other way round", async () => {
    const code = (expected, body) =>
      `def one():\n    """\n    >>> one()\n    ${expected}\n    """\n    return ${body}\n`;
    const change = changeOf({ "a.py": code(1, 1) }, { "a.py": code(2, 2) });
    expect((await originals(change)).edits).toEqual({ "a.py": code(1, 2) });
    expect((await python.testsOnBase(change, reading)).edits).toEqual({ "a.py": code(2, 1) });
  });
});

describe("the head's tests on the base", () => {
  test("are not run where the change has none", async () => {
    expect(await python.testsOnBase(changeOf(BASE, { "calc.py": `${CODE}\n` }), reading)).toBeUndefined();
  });

  test("keep a new fixture, and lose a dependency that is the whole change", async () => {
    const edits = { "conftest.py": "x = 1\n", "requirements.txt": "x==2\n", "test_calc.py": `${TEST}\n` };
    expect((await python.testsOnBase(changeOf(BASE, edits), reading)).restore).toEqual(["requirements.txt"]);
  });
});

describe("the tripwire", () => {
  const wire = (text, ids = ["test_a"], more = {}) =>
    python.tripwire(
      changeOf({}, { "test_a.py": text, ...more }),
      ids.map((id) => passed(`test_a.py::${id}`)),
      reading,
    );
  const body = (lines) => `def test_a():\n${lines.replace(/^/gm, "    ")}\n`;

  test.each([
    ["assert f() == 300", "assert f() == 263"],
    ['assert "é😀" == f()', 'assert "é😀~wrong~" == f()'],
    ["assert f(x) == expected", 'assert f(x) == "~wrong~"'],
    ["assert approx(9, abs=50) == 9", "assert not (approx(9, abs=50) == 9)"],
    ["self.assertEqual(f(), 1e9)", 'self.assertEqual(f(), "~wrong~")'],
    ["self.assertIn(1, f())", "self.assertIn(1, ())"],
    ["with pytest.raises(KeyError):\n    f()", "pytest.raises(GeneratorExit)"],
    ["for x in [1]:\n    assert f(x) == 2", "assert f(x) == 39"],
  ])("makes %j wrong", async (lines, wrong) => {
    const { edits, wires } = await wire(body(lines));
    expect(edits["test_a.py"].startsWith(body(lines))).toBe(true);
    expect(edits["test_a.py"].split(`def test_a${wires[0].marker}():`)[1]).toContain(wrong);
  });

  test.each([
    body("if x:\n    assert f() == 1"),
    body("for x in xs:\n    assert f() == 1"),
    body("if x:\n    return\nassert f() == 1"),
    body("try:\n    assert f() == 1\nexcept Exception:\n    pass"),
    body("with suppress(AssertionError):\n    assert f() == 1"),
    body("def inner():\n    assert f() == 1"),
    `@only_on_linux\n${body("assert f() == 1")}`,
  ])("leaves what may not be reached: %j", async (text) => {
    expect(await wire(text)).toBeUndefined();
  });

  test("runs a faithful copy beside a flipped truth", async () => {
    const { only, edits, wires } = await wire(body("assert is_new(1)"), ["test_a[x]"]);
    const copy = `test_a${wires[0].marker}`;
    expect(only.tests.map(({ id }) => id)).toEqual([
      `test_a.py::${copy}[x]`,
      expect.stringMatching(`^test_a.py::${copy}[a-z]+\\[x]$`),
      "test_a.py::test_a[x]",
    ]);
    expect(edits["test_a.py"]).toMatch(new RegExp(`def ${copy}[a-z]+\\(\\):\n    assert is_new\\(1\\)`));
  });

  test("names a copy alike for one tree, and otherwise for another tree or in another process", async () => {
    const markerFor = async (lines) => (await wire(body(lines))).wires[0].marker;
    expect(await markerFor("assert f() == 1")).toBe(await markerFor("assert f() == 1"));
    expect(await markerFor("assert f() == 1")).not.toBe(await markerFor("assert f() == 2"));
    const module = new URL("../../../dist/toolchains/kit/source/random-letters.js", import.meta.url);
    const inNewProcess = () => execFileSync("node", ["-p", `require("${module.pathname}").randomLetters("tree")`]);
    expect(inNewProcess()).not.toEqual(inNewProcess());
  });

  test("wires each form of assertion", async () => {
    const text =
      "class T(TestCase):\n    def test_a(self):\n        assert f() == 1\n        assert g() == 1\n        self.assertEqual(f(), 1)\n";
    expect((await wire(text, ["T::test_a"])).wires.map(({ line }) => line)).toEqual([3, 5]);
  });

  test("keeps a test's own name where the change steers the runner", async () => {
    const { edits, wires } = await wire(body("assert f() == 1"), ["test_a"], { "conftest.py": "" });
    expect([edits, wires[0].marker]).toEqual([{ "test_a.py": body("assert f() == 38") }, "test_a.py::test_a"]);
  });
});

test("mutants break only changed lines of the product, each line once before any twice", async () => {
  const code = `${CODE}\n\ndef big(x):\n    y = x * 2\n    return y > 9\n`;
  const mutants = await python.mutants(
    changeOf(BASE, { "calc.py": code, "test_calc.py": TEST.replace("5", "2 + 3") }),
    reading,
  );
  expect(mutants.map(({ line, description }) => `${line} ${description}`)).toEqual([
    "6 `*` replaced by `/`",
    "7 `y > 9` replaced by `None`",
    "6 `2` replaced by `3`",
    "7 `>` replaced by `<=`",
    "7 `9` replaced by `10`",
  ]);
  expect(mutants[0].edits).toEqual({ "calc.py": code.replace("*", "/") });
});
