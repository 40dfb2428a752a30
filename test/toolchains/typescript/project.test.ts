import { existsSync, mkdirSync, readFileSync, readlinkSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { needsBuild } from "../../../toolchains/typescript/build.ts";
import { mirrorModules } from "../../../toolchains/typescript/copy-node-modules.ts";
import { detect } from "../../../toolchains/typescript/detect.ts";
import { installKey } from "../../../toolchains/typescript/install.ts";
import { installerOf, readPackages } from "../../../toolchains/typescript/packages.ts";
import { roleOf } from "../../../toolchains/typescript/roles.ts";
import { readCommands } from "../../../toolchains/typescript/scripts.ts";
import { Project, tempFolder, until } from "../../support/project.ts";
import { treeOf } from "./tree.ts";

const tested = { scripts: { test: "jest" } };

test.each([
  ["src/a.ts", "code"],
  ["src/latest.js", "code"],
  ["src/App.vue", "code"],
  ["src/a.test.tsx", "test"],
  ["test.js", "test"],
  ["test/data/a.txt", "test"],
  ["src/__mocks__/fs.js", "test"],
  ["src/__snapshots__/a.test.js.snap", "test"],
  ["src/setupTests.ts", "test"],
  ["test/fixtures/app/package.json", "test"],
  ["package.json", "runner"],
  ["jest.config.js", "runner"],
  ["vite.config.ts", "runner"],
  ["test/vitest.config.ts", "runner"],
  ["vitest.unit.config.mts", "runner"],
  [".mocharc.yml", "runner"],
  ["pnpm-lock.yaml", "lock"],
  ["README.md", "other"],
])("%s is %s", (path, role) => expect(roleOf(path)).toBe(role));

test.each([
  ["a package", { "package.json": {}, "index.js": "" }, ["."]],
  ["bare tests", { "a.test.mjs": 'import "node:test"' }, ["."]],
  ["tools of a Python project", { "package.json": {}, "pyproject.toml": "", "static/app.js": "" }, []],
  ["a workspace", { "package.json": { workspaces: ["packages/*"] }, "packages/a/package.json": tested }, ["."]],
  ["two projects", { "package.json": {}, "web/package.json": tested, "api/package.json": tested }, ["web", "api"]],
  ["a fixture", { "package.json": tested, "test/fixtures/a/package.json": tested }, ["."]],
])("detects %s", async (_, files, folders) => expect(await detect(treeOf(files))).toEqual(folders));

const aTest = { "a.test.js": "" };
test.each([
  [{ "package.json": '\uFEFF{"scripts": {"pretest": "tsc", "test": "mocha"}}' }, "( tsc ) && ( mocha )"],
  [{ ...aTest, "package.json": { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }, "node --test"],
  [{ "package.json": { packageManager: "yarn@4.9.1", scripts: { pretest: "tsc", test: "mocha" } } }, "mocha"],
  [{ ...aTest, "package.json": { devDependencies: { vitest: "4" } } }, "vitest run"],
  [{ ...aTest, "package.json": { scripts: { test: "echo no test specified" } } }, "echo no test specified"],
  [{ "package.json": { scripts: { test: "echo none yet" } } }, undefined],
  [{ "package.json": { workspaces: ["./a/"] }, "a/package.json": tested }, "npm test --workspaces --if-present"],
  [{ "package.json": {}, "pnpm-workspace.yaml": "packages: ['*', '!a']", "a/package.json": tested }, undefined],
])("the test command of %j", async (files, command) => expect((await readCommands(treeOf(files))).test).toBe(command));

test.each([
  [{}, { "pnpm-lock.yaml": "" }, "pnpm"],
  [{}, { "yarn.lock": "" }, "yarn"],
  [{ packageManager: "yarn@4.1.0" }, { "package-lock.json": "" }, "yarn"],
  [{}, {}, "npm"],
])("the installer of %j with %j", (manifest, files, name) => expect(installerOf(treeOf(files), manifest)).toBe(name));

describe("a new install", () => {
  const manifest = { version: "1.0.0", dependencies: { a: "1", b: "file:vendor/b" } };
  const start = { "package.json": manifest, "yarn.lock": "1", "src/a.js": "1", "vendor/b/index.js": "1" };
  const keyOf = async (files) => JSON.stringify(installKey(treeOf(files), await readPackages(treeOf(files)), "yarn"));
  test.each([
    [{ "src/a.js": "2" }, false],
    [{ "package.json": { ...manifest, version: "1.0.1", scripts: { test: "x" } } }, false],
    [{ "package.json": { ...manifest, resolutions: { a: "2" } } }, true],
    [{ "yarn.lock": "2" }, true],
    [{ "vendor/b/index.js": "2" }, true],
    [{ "patches/a.patch": "" }, true],
  ])("after %j: %s", async (change, isNew) =>
    expect((await keyOf(start)) !== (await keyOf({ ...start, ...change }))).toBe(isNew),
  );
});

test.each([
  ['import "../src/a.js"', "mocha", false],
  ['import "../dist/a.js"', "mocha", true],
  ['import { a } from "kit"', "mocha", true],
  ['require("..")', "mocha", true],
  ['spawn("dist/cli.js")', "mocha", true],
  ['route("out/a.html")', "mocha", false],
  ["", "node --test dist/test", true],
])("a test with %j under %j needs the build: %s", async (text, command, isNeeded) => {
  const tree = treeOf({ "package.json": { name: "kit", main: "./dist/a.js" }, "src/a.ts": "", "test/a.js": text });
  const packages = await readPackages(tree);
  expect(await needsBuild(tree, packages, packages[0], command)).toBe(isNeeded);
});

test.each([
  ["alias: [{ find: /^@a\\/kit$/, replacement: './src' }]", false],
  ["moduleNameMapper: { '^@a/kit(.*)$': '<rootDir>/src$1' }", false],
  ["alias: { '@a/kit': './src' }", false],
  ["alias: { '@': './src' }, test: { name: '@a/kit' }", true],
])("tests that import their own package under %j need the build: %s", async (config, isNeeded) => {
  const manifest = { name: "@a/kit", main: "./dist/a.js" };
  const tree = treeOf({ "package.json": manifest, "vitest.config.ts": config, "test/a.js": 'import "@a/kit"' });
  const packages = await readPackages(tree);
  expect(await needsBuild(tree, packages, packages[0], "vitest")).toBe(isNeeded);
});

test("what a run does to node_modules never reaches the next, and what it left alone is not copied again", async () => {
  const [store, dir, stamp] = [tempFolder(), tempFolder(), join(tempFolder(), "stamp")];
  const at = (root, path) => join(root, "node_modules", path);
  const put = (root, path, text) => {
    mkdirSync(dirname(at(root, path)), { recursive: true });
    writeFileSync(at(root, path), text);
  };
  put(store, "chai/lib/index.js", "honest");
  put(store, "ms/index.js", "honest");
  symlinkSync("../packages/core", at(store, "core"));
  await mirrorModules(store, dir, ["."], stamp);
  const untouched = statSync(at(dir, "ms/index.js")).ctimeMs;
  await until(() => {
    put(dir, "chai/lib/index.js", "rigged");
    return statSync(at(dir, "chai/lib/index.js")).ctimeMs > statSync(stamp).mtimeMs;
  });
  put(dir, "stray/index.js", "");
  await mirrorModules(store, dir, ["."], stamp);
  expect(readFileSync(at(dir, "chai/lib/index.js"), "utf8")).toBe("honest");
  expect(existsSync(at(dir, "stray"))).toBe(false);
  expect(readlinkSync(at(dir, "core"))).toBe("../packages/core");
  expect(statSync(at(dir, "ms/index.js")).ctimeMs).toBe(untouched);
  await mirrorModules(undefined, dir, ["."], stamp);
  expect(existsSync(at(dir, "."))).toBe(false);
});

test("a stamp that a crash cut short has the dependencies copied afresh", async () => {
  const [store, dir] = [new Project({ "node_modules/a/index.js": "stored" }), new Project()];
  dir.write({ "node_modules/a/index.js": "spoiled", "modules.json": '{"store": "/' });
  await mirrorModules(store.root, dir.root, ["."], `${dir.root}/modules.json`);
  expect(dir.read("node_modules/a/index.js")).toBe("stored");
});
