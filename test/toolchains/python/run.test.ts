// Real interpreters and runners, in a workspace with no git around it.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runProcess } from "forge-agent";
import { expect } from "vitest";
import { digest } from "#kernel";
import { python } from "../../../dist/toolchains/python/index.js";
import { describeWith, SLOW, tempFolder, testWith } from "../../support/project.ts";
import { treeOf } from "./trees.ts";

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

const plainCheckout = tempFolder("checkout");

async function open(files, { overridden = {}, checkout = plainCheckout, env: more = {} } = {}) {
  const [dir, cache, shared, temp] = ["wörk tree", "cache", "shared", "temp"].map(tempFolder);
  const [tree, reports] = [treeOf(files), join(temp, "reports")];
  const given = Object.entries(process.env).filter(([name]) => !/^(PYTEST_|VIRTUAL_ENV|CONDA_)/.test(name));
  const env = { ...Object.fromEntries(given), FORGE_REPORT_DIR: reports, PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1", ...more };
  const workspace = {
    ...{
      root: write(dir, files),
      dir,
      path: ".",
      tree,
      top: tree,
      checkout,
      cache,
      shared,
      temp,
      reports,
      env,
      overridden,
    },
    commands: { ...(await python.commands(tree)), ...overridden },
    run: (command, options) => runProcess(command, { cwd: dir, ...options, env: { ...env, ...options?.env } }),
    async once(key, fill) {
      const folder = join(shared, digest(key));
      if (!existsSync(folder)) await fill(mkdirSync(folder, { recursive: true }));
      return folder;
    },
  };
  Object.assign(env, await python.setup(workspace));
  const run = async (only?) => {
    rmSync(reports, { recursive: true, force: true });
    mkdirSync(reports);
    const report = await python.test(workspace, only);
    const seen = report.tests.map(({ id, status, cause }) => [id, cause ?? status]);
    return { ...report, seen: Object.fromEntries(seen) };
  };
  return { workspace, run };
}

const withPytest = testWith("python3", "pytest");
const withPython = testWith("python3");

withPytest("reads pytest behind a command that stops at the first failure and sets its own path", async () => {
  const files = {
    "src/calc.py": "def broken():\n    return missing\n",
    "tests/test_a.py": `import calc, pytest
def test_name(): calc.absent()
def test_fault(): calc.broken()
@pytest.mark.xfail
def test_known(): assert 0
@pytest.mark.parametrize("path", [__file__])
def test_path(path): assert path
`,
    "tests/test_b.py": "import absent\n",
  };
  const { run } = await open(files, { overridden: { test: "cd tests && PYTHONPATH=../src pytest -x" } });
  const { seen, complete, exitCode } = await run();
  expect([complete, exitCode]).toEqual([true, 1]);
  expect(Object.values(seen)).toEqual(["load", "missing_name", "failed", "skipped", "passed"]);
  expect(Object.keys(seen).slice(0, 2)).toEqual(["tests/test_b.py", "tests/test_a.py::test_name"]);
  expect((await run({ tests: [{ id: "tests/test_a.py::test_known" }] })).seen).toEqual({
    "tests/test_a.py::test_known": "skipped",
  });
});

withPytest("takes a run that pytest.exit ended for incomplete", async () => {
  const { run } = await open({ "test_a.py": "import pytest\ndef test_a(): pytest.exit('', returncode=0)\n" });
  expect(await run()).toMatchObject({ exitCode: 0, complete: false });
});

withPython("reads unittest, with no manifest and no package", async () => {
  const { run } = await open({
    "calc.py": "",
    "tests/test_a.py": `import calc, unittest
class A(unittest.TestCase):
    def test_sub(self):
        for n in (0, 1):
            with self.subTest(n): self.assertTrue(n)
    def test_good(self):
        unittest.TextTestRunner().run(unittest.FunctionTestCase(lambda: 1 / 0))
    @unittest.expectedFailure
    def test_known(self): self.fail()
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError
    def test_unready(self): pass
`,
    "tests/test_b.py": "import absent\n",
  });
  expect((await run()).seen).toEqual({
    "tests/test_a.py::A::test_good": "passed",
    "tests/test_a.py::A::test_known": "skipped",
    "tests/test_a.py::A::test_sub": "failed",
    "tests/test_a.py::B::test_unready": "failed",
    "tests/test_b.py": "load",
  });
  expect(await run({ files: [] })).toMatchObject({ tests: [], complete: true, exitCode: 0 });
});

const importing = (line) => `import unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        ${line}\n`;

withPython("borrows the user's packages, never their checkout's code, and leaves their virtualenv alone", async () => {
  const checkout = write(tempFolder("checkout"), { "src/app/__init__.py": "WHERE = 'checkout'", "src/gone.py": "" });
  execFileSync("python3", ["-m", "venv", "--without-pip", join(checkout, ".venv")]);
  const site = join(checkout, ".venv/lib", readdirSync(join(checkout, ".venv/lib"))[0], "site-packages");
  write(site, {
    "app.pth": join(checkout, "src"),
    "app-1.dist-info/RECORD": "stale.py,,\n",
    "stale.py": "",
    "lent.py": "",
    "lent-1.dist-info/METADATA": "Name: lent\nVersion: 1\n",
  });
  const listing = () => readdirSync(checkout, { recursive: true }).sort();
  const before = listing();
  const files = {
    "pyproject.toml": '[project]\nname = "app"\nversion = "2.0"\ndependencies = ["lent"]\nscripts = {app = "app:main"}',
    "src/app/__init__.py": "WHERE = 'worktree'\ndef main(): print(WHERE)",
    "test_own.py": importing(
      "import app, lent, importlib.metadata as m; assert (app.WHERE, m.version('app')) == ('worktree', '2.0')",
    ),
    "test_script.py": importing("import subprocess; assert subprocess.check_output('app') == b'worktree\\n'"),
    "test_gone.py": importing("import gone"),
    "test_stale.py": importing("import stale"),
  };
  const expected = {
    "test_gone.py::A::test_a": "missing_name",
    "test_own.py::A::test_a": "passed",
    "test_script.py::A::test_a": "passed",
    "test_stale.py::A::test_a": "missing_name",
  };
  expect((await (await open(files, { checkout })).run()).seen).toEqual(expected);
  const overridden = { test: ".venv/bin/python -m unittest" };
  expect((await (await open(files, { checkout, overridden })).run()).seen).toEqual(expected);
  expect(listing()).toEqual(before);

  const reaching = {
    "test_a.py": importing(`import sys; sys.path.append(${JSON.stringify(join(checkout, "src"))}); import gone`),
  };
  await expect((await open(reaching, { checkout })).run()).rejects.toThrow(
    /gone.py, which is not in the tree under test/,
  );
});

function writeWheel(index, name, version) {
  const info = `${name}-${version}.dist-info`;
  const wheel = write(tempFolder("wheel"), {
    [`${name}.py`]: `VERSION = ${version}`,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    [`${info}/RECORD`]: "",
  });
  const archive = join(index, `${name}-${version}-py3-none-any.whl`);
  execFileSync("python3", ["-m", "zipfile", "-c", archive, ...readdirSync(wheel)], { cwd: wheel });
}

testWith("python3", "uv")(
  "installs what uv reads in its lock file: default groups, and this platform's version",
  async () => {
    const index = tempFolder("index");
    for (const [name, version] of [
      ["tiny", 1],
      ["tiny", 2],
      ["helper", 1],
    ])
      writeWheel(index, name, version);
    const pyproject = `[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"
dependencies = ["tiny", "tiny>=2; os_name == 'nt'", "tiny<9; os_name != 'nt'"]
[dependency-groups]\nqa = ["helper"]\n[tool.uv]\ndefault-groups = ["qa"]\nno-index = true\nfind-links = ["${index}"]\n`;
    // It is locked while the older version is the only one allowed here.
    const locked = write(tempFolder("locked"), { "pyproject.toml": pyproject.replace("<9", "<2") });
    execFileSync("uv", ["lock", "--quiet", "--python", "python3"], { cwd: locked });
    const { run } = await open({
      "pyproject.toml": pyproject,
      "uv.lock": readFileSync(join(locked, "uv.lock"), "utf8"),
      "test_a.py": importing("import tiny, helper; assert tiny.VERSION == 1"),
    });
    expect((await run()).seen).toEqual({ "test_a.py::A::test_a": "passed" });
  },
);

testWith("python3", "uv")(
  "installs what is missing into a folder of its own, and does without a tool that can't be had",
  async () => {
    const index = tempFolder("index");
    writeWheel(index, "tiny", 1);
    const files = {
      "requirements.txt": `--no-index\n--find-links ${index}\ntiny\n`,
      "requirements-dev.txt": "absent-tool\n",
      "test_a.py": importing("import tiny"),
    };
    expect((await (await open(files)).run()).seen).toEqual({ "test_a.py::A::test_a": "passed" });
    await expect(open({ ...files, "requirements.txt": "--no-index\nabsent\n" })).rejects.toThrow(/absent/);
  },
);

withPython("reads JUnit XML from a runner that it doesn't know", async () => {
  const test = `echo '<testsuite name="s"><testcase name="a"/></testsuite>' > "$FORGE_REPORT_DIR/out.xml"`;
  const { run } = await open({ "a.py": "" }, { overridden: { test } });
  expect(await run()).toMatchObject({ complete: true, seen: { "s::a": "passed" } });
});

testWith("python3", "ruff")("tells ruff's faults, and which of its steps the project chose", async () => {
  const { workspace } = await open({ "ruff.toml": 'lint.select = ["F"]', "a b.py": "x  =  y\n", "c.py": "def (\n" });
  const found = async (paths) =>
    (await python.inspect(workspace, paths)).map(({ tool, configured, diagnostics }) => [
      tool,
      configured,
      diagnostics,
    ]);
  expect(await found(["a b.py"])).toEqual([
    ["python", true, []],
    ["ruff", true, [{ file: "a b.py", line: 1, message: "F821 Undefined name `y`" }]],
    ["ruff format", false, [{ file: "a b.py", message: "this file is not formatted" }]],
  ]);
  expect((await found(["c.py"]))[0]).toEqual(["python", true, [{ file: "c.py", line: 1, message: "invalid syntax" }]]);
});

describeWith(SLOW)("runners from the package index", () => {
  withPython("reads Django's runner", async () => {
    const { run } = await open({
      "manage.py": `import os, sys\nos.environ["DJANGO_SETTINGS_MODULE"] = "settings"
from django.core.management import execute_from_command_line\nexecute_from_command_line(sys.argv)`,
      "settings.py": 'SECRET_KEY = "x"\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}',
      "app/__init__.py": "",
      "app/tests.py":
        "from django.test import TestCase\nclass A(TestCase):\n    def test_a(self): self.fail()\n    def test_b(self): pass\n",
    });
    expect((await run()).seen).toEqual({ "app/tests.py::A::test_a": "failed", "app/tests.py::A::test_b": "passed" });
    expect((await run({ tests: [{ id: "app/tests.py::A::test_b" }] })).seen).toEqual({
      "app/tests.py::A::test_b": "passed",
    });
  });

  withPython("reads and selects under pytest-xdist, and runs mypy", async () => {
    const { run, workspace } = await open({
      "requirements.txt": "pytest-xdist\nmypy\n",
      "pytest.ini": "[pytest]\naddopts = -p xdist.plugin -n 1 -x\n",
      "mypy.ini": "[mypy]\n",
      "a.py": "x: int = 'one'\n",
      "test_a.py": "def test_a(): assert 0\ndef test_b(): pass\n",
    });
    expect(await run()).toMatchObject({
      complete: true,
      seen: { "test_a.py::test_a": "failed", "test_a.py::test_b": "passed" },
    });
    expect((await run({ tests: [{ id: "test_a.py::test_b" }] })).seen).toEqual({ "test_a.py::test_b": "passed" });
    const types = (await python.inspect(workspace, ["a.py"])).find(({ step }) => step === "types");
    expect(types.diagnostics).toEqual([{ file: "a.py", line: 1, message: expect.stringContaining("[assignment]") }]);
  });
});
