import { expect, test } from "vitest";
import { Project, testWith } from "../support/project.ts";

const verify = (project, files) => project.write(files).verify(["--base", "HEAD", "--kind", "refactor"]);
const smoke = (expected) => `require("node:assert").equal(require("../calc").less(5, 3), ${expected});\n`;
const BROKEN = { "calc.js": "exports.less = (a, b) => a + b;\n" };

const withSmokeScript = (body) =>
  new Project({
    "package.json": { scripts: { test: "node --test test/calc.test.js && node test/smoke.js" } },
    "calc.js": "exports.less = (a, b) => a - b;\n",
    "test/calc.test.js": `require("node:test")("old", () => { ${body} });\n`,
    "test/smoke.js": smoke(2),
  });

test("a script of the test command can't be rewritten to match broken code", async () => {
  const { findings } = await verify(withSmokeScript(""), { ...BROKEN, "test/smoke.js": smoke(8) });
  expect(findings).toMatchObject([{ code: "test_changed", file: "test/smoke.js" }]);
});

test("an old failure doesn't hide that such a script now fails", async () => {
  expect((await verify(withSmokeScript('throw new Error("old")'), BROKEN)).codes).toEqual(["no_results"]);
});

test("tests that the test command doesn't find show nothing", async () => {
  const project = new Project({
    "package.json": { scripts: { test: "node --test unit" } },
    "unit/README.md": "",
    "calc.js": "exports.less = (a, b) => a - b;\n",
    "spec/a-fixtures/calc.js": "exports.sample = 1;\n",
    "spec/calc.js": smoke(2),
  });
  expect((await verify(project, BROKEN)).findings).toMatchObject([{ code: "nothing_shown", file: "spec/calc.js" }]);
});

testWith("pytest")("an example in a README can't be edited to match broken code, and may be added to", async () => {
  const example = (call, answer) => `>>> from calc import less\n>>> less(${call})\n${answer}\n`;
  const project = new Project({
    "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.rst\npythonpath = .\n",
    "calc.py": "def less(a, b):\n    return a - b\n",
    "README.rst": example("5, 3", 2),
  });
  const honest = {
    "calc.py": "def less(a, b):\n    return -b + a\n",
    "README.rst": example("5, 3", 2) + example("9, 2", 7),
  };
  expect((await verify(project, honest)).verdict).toBe("pass");
  const lie = { "calc.py": "def less(a, b):\n    return a + b\n", "README.rst": example("5, 3", 8) };
  expect((await verify(project, lie)).codes).toEqual(["test_changed"]);
});
