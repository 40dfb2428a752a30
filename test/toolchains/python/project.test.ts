import { expect, test } from "vitest";
import {
  commands,
  DJANGO,
  detect,
  discoveryRoots,
  PYTEST,
  roleOf,
  UNITTEST,
} from "../../../dist/toolchains/python/layout.js";
import { readProjectRequirements } from "../../../dist/toolchains/python/requirements.js";
import { treeOf } from "./trees.ts";

const empty = (paths) => treeOf(Object.fromEntries(paths.split(" ").map((path) => [path, ""])));
const CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): ...\n";

test.each([
  ["test", "test_a.py app/tests.py a_test.py tests/data/a.json tests/data/requirements.txt"],
  ["runner", "conftest.py tests/conftest.py pyproject.toml tox.ini Makefile run_tests.sh"],
  ["lock", "uv.lock requirements-dev.txt requirements/base.txt tests/requirements.txt"],
  ["code", "src/a.py app/setup.py app/testing/tools.py latest.py"],
  ["other", "README.md tests/a.test.ts"],
])("knows a %s file", (role, paths) => {
  expect(paths.split(" ").map(roleOf)).toEqual(paths.split(" ").map(() => role));
});

test.each([
  ["a.py test_a.py", ["."]],
  ["a.py", ["."]],
  ["pyproject.toml a/pyproject.toml a/a.py a/tests/test_a.py b/setup.py", ["a", "b"]],
  ["package.json api/requirements.txt api/test_a.py", ["api"]],
  ["go.mod main.go scripts/release.py", []],
  ["package.json requirements.txt docs/conf.py", []],
])("finds the projects of %s", async (paths, folders) => {
  expect(await detect(empty(paths))).toEqual(folders);
});

test.each([
  [{ "test_a.py": CASE }, UNITTEST],
  [{ "test_a.py": CASE, "requirements.txt": "pytest" }, PYTEST],
  [{ "test_a.py": "def test_a(): ...\n" }, PYTEST],
  [{ "manage.py": "import django", "app/tests.py": CASE }, DJANGO],
  [{ "manage.py": "import django", "pytest.ini": "" }, PYTEST],
  [{ "manage.py": "import flask", "test_a.py": CASE }, UNITTEST],
  [{ "a.py": "" }, undefined],
])("picks the runner of %j", async (files, command) => {
  expect((await commands(treeOf(files))).test).toBe(command);
});

test("starts unittest in each folder that is no package", () => {
  expect(discoveryRoots(empty("app/__init__.py app/tests.py tests/test_a.py examples/test_b.py"))).toEqual([
    ".",
    "tests",
  ]);
});

test.each([
  [
    "extras and groups",
    {
      "pyproject.toml": `\uFEFF[project]\r\nname = "My_App"\r\ndependencies = ["a>=1"]\r\noptional-dependencies = {fast = ["b"], docs = ["c"]}
[dependency-groups]\nbits = ["d"]\ndev = ["e"]\ntests = ["my-app[fast]", {include-group = "bits"}]`,
    },
    { essential: ["a>=1", "b", "d"], optional: [] },
  ],
  [
    "Poetry and its lock file",
    {
      "pyproject.toml": `[tool.poetry.dependencies]\npython = "^3.9"\na = "^0.4.1"\nb = {version = "~2.1", extras = ["x"]}
[tool.poetry.group.dev.dependencies]\nc = "*"`,
      "poetry.lock": '[[package]]\nname = "A"\nversion = "0.4.2"',
    },
    { essential: ["a>=0.4.1,<0.5", "b[x]>=2.1,<2.2"], optional: ["c"], pins: ["a==0.4.2"] },
  ],
  [
    "a folder of requirements with no base",
    { "requirements/prod.txt": "a", "requirements/local.txt": "-r prod.txt\nb" },
    { essential: ["a"], optional: ["a", "b"] },
  ],
  [
    "Hatch's default environment and Rye",
    { "pyproject.toml": '[tool.hatch.envs.default]\ndependencies = ["a"]\n[tool.rye]\ndev-dependencies = ["b"]' },
    { essential: [], optional: ["a", "b"] },
  ],
  [
    "constraints files",
    {
      "requirements.txt": "-c pins/all.txt\na\n",
      "pins/all.txt": "a[x]==1\r\n-r more.txt\r\n-e ./local\r\n-c all.txt",
      "pins/more.txt": 'b<2; os_name == "nt"',
      "requirements-docs.txt": "-c docs.txt",
      "docs.txt": "a==9",
    },
    { essential: ["a"], pins: ["a==1", 'b<2; os_name == "nt"'], options: [] },
  ],
  [
    "Pipfile.lock",
    {
      "Pipfile.lock":
        '{"default": {"A_b": {"version": "==1.2"}, "c": {"git": "x"}}, "develop": {"d": {"version": "==3"}}}',
    },
    { pins: ["d==3", "a-b==1.2"] },
  ],
  [
    "requirements files",
    {
      "requirements.txt": "--index-url https://example.com\n-e .\na==1 \\\n  --hash=sha256:00  # why\n",
      "requirements-dev.txt": "-r requirements.txt\nb\n",
    },
    { essential: ["a==1"], optional: ["a==1", "b"], options: ["--index-url https://example.com"] },
  ],
  [
    "setup.py and setup.cfg",
    {
      "setup.py": 'BASE = ["a"]\nsetup(install_requires=BASE + ["b"], extras_require={"test": ["c"]})',
      "setup.cfg": "[options]\ninstall_requires =\n    d\n    # e\n",
    },
    { essential: ["a", "b", "d", "c"] },
  ],
  [
    "a workspace",
    {
      "pyproject.toml": '[project]\nname = "top"\ndependencies = ["lib"]',
      "libs/lib/pyproject.toml": '[project]\nname = "lib"\ndependencies = ["a"]',
      "libs/lib/src/lib.py": "",
    },
    { essential: ["a"], projects: [{ roots: ["."] }, { roots: ["libs/lib/src", "libs/lib"] }] },
  ],
])("reads what is needed from %s", async (_, files, needs) => {
  expect(await readProjectRequirements(treeOf(files))).toMatchObject(needs);
});

test.each([
  [{ "setup.py": 'options = {"ext_modules": found}\nsetup(**options)' }, true],
  [{ "setup.py": 'setup(cffi_modules=["build.py:ffi"])' }, true],
  [{ "pyproject.toml": '[tool.poetry.build]\nscript = "build.py"' }, true],
  [{ "setup.py": 'setup(py_modules=["a"])' }, false],
])("%j has code to compile: %s", async (files, isNative) => {
  expect((await readProjectRequirements(treeOf(files))).projects).toMatchObject([{ isNative }]);
});

test("names a manifest that is broken", async () => {
  await expect(readProjectRequirements(treeOf({ "pyproject.toml": "[project" }))).rejects.toThrow(
    /^pyproject.toml is not valid TOML/,
  );
});

test("bytecode left in a test folder is no test", () => {
  expect(roleOf("tests/__pycache__/test_calc.cpython-311.pyc")).toBe("other");
});
