import { existsSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel } from "forge-agent/testing";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { describeWith, Project, SLOW, tempFolder, testWith } from "../support/project.ts";
import { APPROVE, plans } from "../support/team.ts";

const TEST = `const test = require("node:test");
const assert = require("node:assert/strict");
const { shout } = require("./shout");
test("shouts", () => assert.equal(shout("a"), "A!"));
`;
const SHOUT = 'exports.shout = (text) => text.toUpperCase() + require("./mark.json");\n';

/** Its tests fail until `node generate.js` has run. */
const generating = (more = {}) =>
  new Project({
    ".gitignore": "mark.json\n",
    "package.json": { scripts: { test: "node --test" } },
    "generate.js": 'require("fs").writeFileSync("mark.json", \'"!"\');\n',
    "shout.js": SHOUT,
    "shout.test.js": TEST,
    ...more,
  });
const workflow = (...steps) => ({
  ".github/workflows/ci.yml": { on: "push", jobs: { test: { steps: steps.map((run) => ({ run })) } } },
});
const FIX = {
  "shout.js": SHOUT.replace("text.", "text.trim()."),
  "shout.test.js": `${TEST}test("trims", () => assert.equal(shout(" a "), "A!"));\n`,
};
const verify = (project, ...args) => project.verify(["--base", "HEAD", ...args]);

describeWith("bwrap")("in the sandbox", () => {
  test("the base's CI supplies the step that generates, and not those that check, fail or publish", async () => {
    const steps = [
      "node --check shout.js",
      "false",
      "sh -c 'touch published; npm publish --dry-run'",
      "node generate.js",
      "npm test",
    ];
    const project = generating(workflow(...steps));
    const receipt = await verify(project.write({ ...FIX, ...workflow("touch other", "npm test") }), "--kind", "fix");
    expect(receipt.tests).toMatchObject({ passed: 2, failed: 0, red_to_green: ["shout.test.js > trims"] });
    expect(receipt.parts).toMatchObject([{ recipe: "ci.yml, job test" }]);
    expect(receipt.parts[0].overridden).toEqual({ build: "node generate.js", test: "npm test" });
  });

  test("a change that disarms a step of the recipe's own script goes to a person", async () => {
    const scripts = (ci) => ({ "package.json": { scripts: { test: "node --test", "test:ci": ci } } });
    const project = generating({
      ...scripts("node generate.js && node --check shout.js && node --test"),
      ...workflow("npm run test:ci"),
    });
    const { codes } = await verify(
      project.write(scripts("node generate.js && node --check shout.js || true && node --test")),
    );
    expect(codes).toContain("test_command_changed");
  });

  testWith(SLOW)(
    "a change that moves a file of the recipe goes to a person, and fails if it leaves the recipe behind",
    async () => {
      const project = generating(workflow("node generate.js", "npm test"));
      project.write({ ...FIX, "tools/generate.js": project.read("generate.js"), "generate.js": null });
      expect((await verify(project)).codes).toContain("build_fails");
      const receipt = await verify(project.write(workflow("node tools/generate.js", "npm test")), "--kind", "fix");
      expect(receipt).toMatchObject({
        verdict: "review",
        tests: { passed: 2, red_to_green: ["shout.test.js > trims"] },
      });
      expect(receipt.codes).toEqual(["test_command_changed", "ci_changed"]);
    },
  );

  testWith(SLOW)("so does one that moves the tests which the recipe names", async () => {
    const steps = (file) => workflow("node generate.js", `node --test ${file}`);
    const project = generating(steps("shout.test.js"));
    const moved = { "shout.test.js": null, "test/shout.test.js": TEST.replace("./shout", "../shout") };
    const receipt = await verify(project.write({ ...moved, ...steps("test/shout.test.js") }));
    expect(receipt).toMatchObject({
      verdict: "review",
      tests: { passed: 1 },
      codes: ["test_command_changed", "ci_changed"],
    });
  });

  testWith(SLOW)("a new file can't take the place of a program that the recipe runs", async () => {
    const scripts = (check) => ({
      "package.json": {
        scripts: { test: "node --test", "test:ci": `node generate.js && node ${check} && node --test` },
      },
    });
    const project = generating({ ...scripts("shout.js"), ...workflow("npm run test:ci") });
    const { codes } = await verify(project.write({ ...scripts("noop.js shout.js"), "noop.js": "" }));
    expect(codes).toContain("test_command_changed");
  });

  testWith(SLOW)("a recipe that runs fewer tests doesn't win, though all of them pass", async () => {
    const lone = 'require("node:test")("adds", () => {});\n';
    const project = generating({ "a.test.js": lone, ...workflow("node --test a.test.js") });
    const receipt = await verify(project.write({ "README.md": "Shouts.\n" }));
    expect(receipt.tests).toMatchObject({ passed: 1, failed: 1 });
    expect(receipt.parts[0].recipe).toBeUndefined();
    const { stdout } = await project.forge(["verify", "--base", "HEAD"]);
    expect(stdout.split("\n\n")[1]).toMatch(/partly_broken\n.*: 1 test\..*\n.*1 × .*Cannot find module/);
  });

  const GROUPS = {
    uv: '[project]\nname = "shop"\nversion = "1"\n[dependency-groups]\nqa = ["pytest", "iso8601"]\n',
    poetry:
      '[tool.poetry]\npackage-mode = false\ndependencies.python = "^3.10"\n[tool.poetry.group.qa.dependencies]\npytest = "*"\niso8601 = "*"\n',
  };
  for (const [tool, pyproject] of Object.entries(GROUPS))
    testWith(SLOW, tool)(`${tool} installs a group that isn't named for tests`, async () => {
      const suite = 'import iso8601\n\n\ndef test_year():\n    assert iso8601.parse_date("2020").year == 2020\n';
      const project = new Project({ "pyproject.toml": pyproject, "tests/test_dates.py": suite });
      const receipt = await verify(project.write({ "README.md": "Dates.\n" }));
      expect(receipt).toMatchObject({ verdict: "pass", tests: { passed: 1 } });
      expect(receipt.parts[0].overridden.setup).toContain(tool);
    });

  testWith(SLOW, "python3")(
    "a recipe's install wins if tests skip without it, and replaces the stand-in metadata",
    async () => {
      const project = new Project({
        "pyproject.toml": `[build-system]\nrequires = ["setuptools"]\n[project]\nname = "shop"\ndynamic = ["version"]
[tool.setuptools]\npy-modules = ["shop"]\ndynamic.version.attr = "shop.VERSION"\n`,
        "shop.py": 'VERSION = "3.1"\n',
        "test_shop.py": `import importlib.metadata, pytest
def test_plain(): assert 1
def test_dates(): assert pytest.importorskip("iso8601").parse_date("2020").year == 2020
def test_version(): assert [one.version for one in importlib.metadata.distributions(name="shop")][0] == "3.1"
`,
        ...workflow("pip install . pytest iso8601", "pytest --no-such-flag"),
      });
      const receipt = await verify(project.write({ "README.md": "Dates.\n" }));
      expect(receipt).toMatchObject({ verdict: "pass", tests: { passed: 3, failed: 0, skipped: 0 } });
      expect(receipt.parts[0].overridden).toEqual({ setup: "pip install -e . pytest iso8601" });
    },
  );

  test("forge setup accepts a model's commands only once they work, and writes them to the config", async () => {
    const answers = [{ build: "npm publish" }, { build: "node missing.js" }, { build: "node generate.js" }];
    const model = await scriptedModel({ roles: { setup: () => ({ json: answers.shift() }) } });
    const project = generating();
    const { code, stdout } = await project.forge(["setup", "--write"], { env: model.env });
    expect([code, stdout]).toEqual([0, expect.stringContaining("1 passed, 0 failed")]);
    expect(model.requests.map(({ prompt }) => prompt)).toEqual([
      expect.stringContaining("Cannot find module './mark.json'"),
      expect.stringContaining("Not run, because it would publish"),
      expect.stringContaining("missing.js"),
    ]);
    expect(parse(project.read("studio/config.yaml")).project.commands).toEqual({ build: "node generate.js" });
  });

  testWith(SLOW)("forge task fixes the set-up before its worker starts, and the receipt checks anywhere", async () => {
    const model = await scriptedModel({
      roles: { setup: { json: { setup: "node generate.js" } }, decomposer: plans({ id: "a" }), reviewer: APPROVE },
    });
    const writes = Object.entries(FIX).map(([path, text]) => `cat > ${path} <<'END'\n${text}END`);
    const project = generating({
      "worker.sh": `set -e\ntest -f mark.json\n${writes.join("\n")}\n`,
      "studio/config.yaml": {
        worker_runtime: "command",
        worker_command: "sh worker.sh",

        disable: ["examiner"],
        approval: { mode: "auto" },
      },
    });
    const ran = await project.forge(["task", "-d", "Trim the text", "--kind", "fix"], { env: model.env });
    expect(ran.code, ran.stdout + ran.stderr).toBe(0);
    expect(model.requests.filter(({ role }) => role === "setup")).toHaveLength(1);
    const check = await project.forge(["receipt", "HEAD", "--check"], { env: { XDG_CACHE_HOME: tempFolder() } });
    expect(check.code, check.stdout + check.stderr).toBe(0);
  });
});

test("with no sandbox, no step of a recipe runs", async () => {
  const trace = join(tempFolder(), "ran");
  const project = generating(workflow(`touch ${trace}`, "node generate.js", "npm test"));
  const { code, stdout } = await project.forge(["setup", "--isolation", "none"]);
  expect([code, stdout, existsSync(trace)]).toEqual([1, expect.stringContaining("only in a sandbox"), false]);
});

test("a build that fails here is left out if the tests do without it", async () => {
  const project = new Project({
    ".gitignore": "dist\n",
    "package.json": { scripts: { build: 'test -n "$SITE_URL"', test: "node --test" } },
    "a.test.js": 'require("node:test")("names dist", () => "dist/index.html");\n',
  });
  const receipt = await verify(project.write({ "README.md": "A site.\n" }), "--isolation", "none");
  expect(receipt).toMatchObject({ verdict: "pass", tests: { passed: 1 }, parts: [{ overridden: { build: "true" } }] });
});
