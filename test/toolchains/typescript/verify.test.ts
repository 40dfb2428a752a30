import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWith, Project, SLOW, tempFolder, testWith } from "../../support/project.ts";

const DOUBLE = "exports.double = (n) => n * 2;\n";
const BROKEN = "exports.double = (n) => n * 3;\n";
const nodeTest = (from, more = "") => `const { test } = require("node:test");
const assert = require("node:assert");
const { double } = require("${from}");
test("doubles", () => assert.equal(double(4), 8));
${more}`;
const verify = (project, options) => project.verify(["--base", "HEAD"], options);
const regressed = ({ findings }) =>
  findings.filter(({ code }) => code === "regression").map(({ message }) => message.split(" passed before")[0]);

test("bare test files need no package.json, and an inherited NODE_TEST_CONTEXT hides nothing", async () => {
  const project = new Project(
    { "double.js": DOUBLE, "double.test.js": nodeTest("./double") },
    { name: "café au lait" },
  );
  const receipt = await verify(project.write({ "double.js": BROKEN }), { env: { NODE_TEST_CONTEXT: "child-v8" } });
  expect(regressed(receipt)).toEqual(["double.test.js > doubles"]);
});

test("an old failure early in a chain doesn't hide the runs after it, whatever their options", async () => {
  const script =
    "node --test old.test.js && NODE_OPTIONS= node --test --test-reporter=dot double.test.js empty.test.js";
  const project = new Project({
    "package.json": { scripts: { test: script } },
    "double.js": DOUBLE,
    "double.test.js": nodeTest("./double", 'test("sees no probe", () => assert.ok(!process.env.NODE_OPTIONS));'),
    "empty.test.js": "",
    "old.test.js": 'require("node:test")("old", () => { throw new Error("old") });',
  });
  const receipt = await verify(project.write({ "double.js": BROKEN }));
  expect(regressed(receipt)).toEqual(["double.test.js > doubles"]);
  expect(receipt.tests).toMatchObject({ passed: 1, failed: 2, preexisting_failures: ["old.test.js > old"] });
});

test("an unknown runner is read by its TAP, and one that reports nothing is told what Forge reads", async () => {
  const tap =
    'const ok = require("./double").double(4) === 8; console.log("1..1\\n" + (ok ? "" : "not ") + "ok 1 doubles"); process.exitCode = +!ok;';
  const project = new Project({
    "package.json": { scripts: { test: "node test.js" } },
    "double.js": DOUBLE,
    "test.js": tap,
  });
  expect(regressed(await verify(project.write({ "double.js": BROKEN })))).toEqual(["doubles"]);
  project.commit({ "test.js": "" });
  const receipt = await verify(project.write({ "double.js": DOUBLE }));
  expect(receipt.verdict).toBe("unknown");
  expect(receipt.findings[0].evidence).toContain("JUnit XML in $FORGE_REPORT_DIR");
});

test("a program that calls node:test's run() is read test by test", async () => {
  const project = new Project({
    "package.json": { scripts: { test: "node run.mjs" } },
    "run.mjs":
      'import { run } from "node:test";\nrun({ files: ["double.test.js"] }).on("test:fail", () => (process.exitCode = 1)).resume();\n',
    "double.js": DOUBLE,
    "double.test.js": nodeTest("./double"),
  });
  expect(regressed(await verify(project.write({ "double.js": BROKEN })))).toEqual(["double.test.js > doubles"]);
});

test("a lone script of plain assertions is one test", async () => {
  const project = new Project({
    "package.json": { scripts: { test: "node test.js" } },
    "double.js": DOUBLE,
    "test.js": 'const assert = require("assert");\nassert.equal(require("./double").double(4), 8);',
  });
  expect(regressed(await verify(project.write({ "double.js": BROKEN })))).toEqual(["test.js"]);
});

test("tests run in a path with no dot folder, wherever the cache is", async () => {
  const plain = 'test("has no dot folder", () => assert.doesNotMatch(__dirname, /\\/\\./));';
  const project = new Project({ "double.js": DOUBLE, "double.test.js": nodeTest("./double", plain) });
  const env = { XDG_CACHE_HOME: join(tempFolder(), ".cache") };
  const receipt = await verify(project.write({ "README.md": "Doubles.\n" }), { env });
  await project.forge(["clean"], { env });
  expect(receipt.tests).toMatchObject({ passed: 2, failed: 0 });
});

for (const installer of ["npm", "pnpm"])
  testWith(installer, ...(installer === "npm" ? [] : [SLOW]))(`${installer} runs postbuild once`, async () => {
    const once = 'test("built once", () => assert.equal(require("fs").readFileSync("./dist/log", "utf8"), "post\\n"));';
    const project = new Project({
      ...(installer === "pnpm" && { "pnpm-lock.yaml": "lockfileVersion: '9.0'\n" }),
      "package.json": { scripts: { build: "mkdir dist", postbuild: "echo post >> dist/log", test: "node --test" } },
      "double.js": DOUBLE,
      "double.test.js": nodeTest("./double", once),
    });
    expect((await verify(project.write({ "README.md": "Doubles.\n" }))).tests).toMatchObject({ passed: 2, failed: 0 });
  });

test("the package manager runs the test script, unless the change edits it", async () => {
  const manifest = (script) => ({ config: { file: "double.test.js" }, scripts: { test: script } });
  const byManager = 'test("is run by npm", () => assert.match(process.env.npm_config_user_agent, /^npm/));';
  const project = new Project({
    "package.json": manifest("node --test $npm_package_config_file"),
    "double.js": DOUBLE,
    "double.test.js": nodeTest("./double", byManager),
    "other.test.js": 'require("node:test")("other", () => {});',
  });
  const receipt = await verify(
    project.write({ "double.js": BROKEN, "package.json": manifest("node --test other.test.js") }),
  );
  expect(regressed(receipt)).toEqual(["double.test.js > doubles"]);
  expect(receipt.tests).toMatchObject({ failed: 1, preexisting_failures: [] });
});

const workspace = (range, files = {}) => ({
  ".gitignore": "node_modules\n",
  "package.json": { private: true, workspaces: ["packages/*"] },
  "packages/core/package.json": { name: "core", version: "1.0.0" },
  "packages/core/index.js": DOUBLE,
  "packages/app/package.json": {
    name: "app",
    version: "1.0.0",
    dependencies: { core: range },
    scripts: { test: "node --test" },
  },
  "packages/app/app.test.js": nodeTest("core"),
  ...files,
});
const workspaces = {
  npm: workspace("*"),
  pnpm: workspace("workspace:*", { "pnpm-workspace.yaml": { packages: ["packages/*"] } }),
  yarn: workspace("1.0.0", { "yarn.lock": "" }),
};
for (const installer of Object.keys(workspaces))
  testWith(installer, ...(installer === "npm" ? [] : [SLOW]))(
    `a ${installer} workspace link leads to the tree under test, not to the checkout`,
    async () => {
      const project = new Project(workspaces[installer]);
      const head = project.commit({ "packages/core/index.js": BROKEN });
      project.git("checkout", "-q", "HEAD^");
      const receipt = await project.verify(["--base", "HEAD", "--head", head]);
      expect(regressed(receipt)).toEqual(["packages/app/app.test.js > doubles"]);
      expect(project.git("status", "--porcelain", "--ignored")).toBe("");
    },
  );

testWith("npm")("with no registry, the checkout's dependencies serve while they are the ones asked for", async () => {
  const manifest = { dependencies: { "installed-already": "1.0.0" } };
  const project = new Project({
    ".gitignore": "node_modules\n",
    ".npmrc": "offline=true\n",
    "package.json": manifest,
    "double.js": 'module.exports = require("installed-already");\n',
    "double.test.js": nodeTest("./double"),
  });
  project.write({ "README.md": "Doubles.\n" });
  expect((await verify(project)).verdict).toBe("unknown");
  project.write({ "node_modules/installed-already/index.js": DOUBLE });
  expect(await verify(project)).toMatchObject({ verdict: "pass", tests: { passed: 1 } });
  expect(readdirSync(join(project.root, "node_modules"))).toEqual(["installed-already"]);
});

describeWith(SLOW)("tools from the registry", () => {
  testWith("npm")("a workspace of mixed runners under turbo is read test by test, and never replayed", async () => {
    const body = 'const { double } = require("core");\n';
    const runners = {
      ava: ["ava", `${body}require("ava")("doubles", (t) => t.is(double(4), 8));`],
      tape: ["tape test.js | cat", `${body}require("tape")("doubles", (t) => { t.equal(double(4), 8); t.end(); });`],
      mocha: ["c8 mocha test.js", `${body}it("doubles", () => require("assert").equal(double(4), 8));`],
    };
    const members = Object.entries(runners).flatMap(([name, [script, text]]) => [
      [`packages/${name}/package.json`, { name: `on-${name}`, scripts: { test: script } }],
      [`packages/${name}/test.js`, text],
    ]);
    const project = new Project(
      workspace("*", {
        ...Object.fromEntries(members),
        ".gitignore": "node_modules\n.turbo\ncoverage\n",
        "turbo.json": { tasks: { test: {} } },
        "package.json": {
          name: "top",
          packageManager: `npm@${execSync("npm --version", { encoding: "utf8" }).trim()}`,
          workspaces: ["packages/*"],
          scripts: { test: "turbo run test" },
          devDependencies: { ava: "^6", c8: "^10", mocha: "^11", tape: "^5", turbo: "^2" },
        },
      }),
    );
    const receipt = await verify(project.write({ "packages/core/index.js": BROKEN }));
    expect(regressed(receipt), JSON.stringify(receipt.findings)).toEqual([
      "doubles",
      "packages/app/app.test.js > doubles",
      "packages/ava/test.js > doubles",
      "packages/mocha/test.js > doubles",
    ]);
  });

  testWith("npm")("only what is new to the linter and the formatter counts", async () => {
    const project = new Project({
      "package.json": {
        scripts: { test: "eslint . && node --test" },
        prettier: {},
        devDependencies: { eslint: "^9", prettier: "^3" },
      },
      "eslint.config.js": 'module.exports = [{ rules: { "no-debugger": "error", "no-var": "error" } }];\n',
      "double.js": `${DOUBLE}debugger;\n`,
      "double.test.js": nodeTest("./double"),
    });
    expect((await verify(project.write({ "double.js": `// Doubles.\n${DOUBLE}debugger;\n` }))).codes).toEqual([]);
    const { findings } = await verify(project.write({ "double.js": `${DOUBLE}debugger;\nvar  a;\n` }));
    expect(findings.filter(({ severity }) => severity === "fail")).toMatchObject([
      { code: "format", file: "double.js" },
      { code: "lint", file: "double.js", line: 3 },
    ]);
  });
});
