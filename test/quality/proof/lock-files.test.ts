import { describe, expect, test } from "vitest";
import { checkLockFiles } from "../../../dist/quality/proof/lock-files.js";
import { isOutsideRange } from "../../../dist/toolchains/kit/semver.js";
import { changeOf } from "../../support/changes.ts";

const check = (before, edits) => checkLockFiles(changeOf(before, edits), (tree, path) => tree.read(path));
const CLEAN = { findings: [], not_checked: [] };

const node = (version) => JSON.stringify({ name: "shop", dependencies: { ms: `^${version}` } });
const python = (version) => `[project]\nname = "shop"\nversion = "1.0"\ndependencies = ["Six >= ${version}"]\n`;
const npmLock = (version) => JSON.stringify({ packages: { "": {}, "node_modules/ms": { version } } });

/** By the lock's name: its manifest's name, that manifest for a version, and the lock for a version. */
const FORMATS = {
  "package-lock.json": ["package.json", node, npmLock],
  "pnpm-lock.yaml": [
    "package.json",
    node,
    (version) =>
      `importers:\n  .:\n    dependencies:\n      ms:\n        specifier: ^${version}\npackages:\n  ms: {}\n`,
  ],
  "yarn.lock": [
    "package.json",
    node,
    (version) => `# yarn lockfile v1\n\nms@*, ms@^${version}:\n  version "${version}"\n`,
  ],
  "berry/yarn.lock": ["berry/package.json", node, (version) => `"ms@npm:^${version}":\r\n  version: ${version}\r\n`],
  "bun.lock": ["package.json", node, (version) => `{"workspaces": {"": {},}, "packages": {"ms": ["ms@${version}"],},}`],
  "uv.lock": [
    "pyproject.toml",
    python,
    (version) => `[[package]]\nname = "shop"\nversion = "1"\nsource = { editable = "." }
[package.metadata]\nrequires-dist = [{ name = "six", specifier = ">=${version.slice(0, 3)}" }]\n`,
  ],
  "Cargo.lock": [
    "Cargo.toml",
    (version) =>
      `[package]\nname = "shop"\nversion = "0.1.0"\n[dependencies]\nr = { package = "ryu", version = "${version}" }`,
    (version) => `[[package]]\nname = "ryu"\nversion = "${version}"\nsource = "registry"
[[package]]\nname = "shop"\nversion = "0.1.0"\ndependencies = ["ryu"]`,
  ],
  "go.sum": [
    "go.mod",
    (version) =>
      `module shop\nrequire (\n\texample.com/a v${version} // indirect\n\texample.com/b v1.0.0\n)\nreplace example.com/b => ./b\n`,
    (version) => `example.com/a v${version}/go.mod h1:x\n`,
  ],
};

describe.each(Object.entries(FORMATS))("%s", (lock, [path, manifestFor, lockFor]) => {
  const base = { [path]: manifestFor("1.1.0"), [lock]: lockFor("1.1.0") };
  const bumped = { [path]: manifestFor("2.1.0") };

  test("is outdated by a bump, with the command that updates it", async () => {
    expect((await check(base, bumped)).findings).toMatchObject([
      { code: "lock_outdated", severity: "fail", file: lock, fix: expect.stringMatching(/^Run `\w+ /) },
    ]);
  });

  test("passes a bump that comes with its lock", async () => {
    expect(await check(base, { ...bumped, [lock]: lockFor("2.1.0") })).toEqual(CLEAN);
  });

  test("is not checked if it was outdated before", async () => {
    const stale = { ...base, [lock]: lockFor("0.1.0") };
    expect(await check(stale, bumped)).toMatchObject({ findings: [], not_checked: [{ what: lock }] });
  });
});

// Each tool wrote its hash for the manifest beside it.
const PYPROJECT = `[project]
name = "My_Shop"
version = "1.0"
requires-python = ">=3.9"
dependencies = ["Six >= 1.10, <2", "idna==3.7; python_version >= '3.9'", "typing_extensions"]
[project.optional-dependencies]
Fast_X = ["iniconfig~=2.0"]
[dependency-groups]
dev = ["mdurl>=0.1", {include-group = "lint"}]
lint = ["mccabe"]
`;

test.each([
  ["poetry.lock", '[metadata]\ncontent-hash = "51cf3e3c07041fb25ecfa541d05bde1998aebddef4a91c66b43c912bda751322"'],
  ["pdm.lock", '[metadata]\ncontent_hash = "sha256:9b017891ca470d8a51e8da0adef460ce7df26d7327cf86aadc7c6adffe052bb3"'],
])("%s follows the dependencies, and not the version", async (lock, text) => {
  const base = { "pyproject.toml": PYPROJECT, [lock]: text };
  expect(await check(base, { "pyproject.toml": PYPROJECT.replace('"1.0"', '"1.1"') })).toEqual(CLEAN);
  expect((await check(base, { "pyproject.toml": PYPROJECT.replace("1.10", "1.11") })).findings).toHaveLength(1);
});

test("npm accepts a wider range, a removed dependency and a deleted lock", async () => {
  const base = { "package.json": node("1.1.0"), "package-lock.json": npmLock("1.1.0") };
  expect(await check(base, { "package.json": node("1.0.0") })).toEqual(CLEAN);
  expect(await check(base, { "package.json": "{}" })).toEqual(CLEAN);
  expect(await check(base, { "package.json": node("2.0.0"), "package-lock.json": null })).toEqual(CLEAN);
});

test("a second lock is only noted if the change updated the first", async () => {
  const yarnLock = FORMATS["yarn.lock"][2];
  const base = { "package.json": node("1.1.0"), "package-lock.json": npmLock("1.1.0"), "yarn.lock": yarnLock("1.1.0") };
  const { findings } = await check(base, { "package.json": node("2.0.0"), "yarn.lock": yarnLock("2.0.0") });
  expect(findings).toMatchObject([{ file: "package-lock.json", severity: "note" }]);
});

test("a lock is not read if neither it nor a manifest changed", async () => {
  expect(await check({ "package.json": node("1.1.0"), "package-lock.json": "{" }, { "a.js": "" })).toEqual(CLEAN);
});

test.each([
  [
    "1.4.0",
    ["^1.2", "~1.4.0", "1.x", "*", "", ">= 1.2 <2", "1 - 1.4", "^2 || ^1", "<=1", "latest", "^2.0.0-rc.1"],
    ["^2", "~1.3", "1.4.1", ">1", "<1.4"],
  ],
  ["0.2.5", ["^0.2.1", "^0"], ["^0.1.0", "^0.0.2", "^0.2.6"]],
])("the ranges that %s is inside and outside of", (version, inside, outside) => {
  expect([...inside, ...outside].filter((range) => isOutsideRange(version, range))).toEqual(outside);
});
