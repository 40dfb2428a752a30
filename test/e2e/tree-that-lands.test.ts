import { expect, test } from "vitest";
import { Project } from "../support/project.ts";
import { withTeam } from "../support/team.ts";
import { tinyProject } from "../support/tiny.ts";

const MANUAL = { approval: { mode: "manual" }, quality_gates: { max_attempts: 1 } };
const NOT_BOTH = "test ! -e E1.txt || test ! -e other.txt";
const SCENARIOS = { "ACCEPTANCE.yaml": { scenarios: [{ name: "not both", run: NOT_BOTH, exit_code: 0 }] } };
const STEPS = { verification: { steps: [{ name: "not-both", run: NOT_BOTH, tools: [] }] } };

test.each([
  ["scenario_failed", { files: SCENARIOS, config: MANUAL }],
  ["step_failed", { config: { ...MANUAL, ...STEPS } }],
])("%s is found on the tree that would land after the target moved, and by forge verify", async (code, options) => {
  const project = tinyProject(options);
  expect((await project.run()).outcome.cause).toBe("approval.manual");
  project.commit({ "other.txt": "" });
  const approved = await project.forge(["approve", "E1", "--json"]);
  expect([approved.code, project.has("E1.txt")]).toEqual([1, false]);
  expect(approved.json.find(({ type }) => type === "merge_baseline").receipt.findings).toMatchObject([{ code }]);

  project.write({ "E1.txt": "yes\n", "ACCEPTANCE.yaml": null });
  expect((await project.verify()).codes).toContain(code);
});

test("the red team's tests are run again after the target moved", async () => {
  const attack = { json: { tests: [{ path: "tests/edge.sh", content: "test ! -e a.txt || test ! -e other.txt\n" }] } };
  const { project, model, run } = await withTeam(
    { "red-team": attack },
    { config: { ...MANUAL, red_team: { enabled: true } } },
  );
  expect((await run()).outcome.cause).toBe("approval.manual");
  project.commit({ "other.txt": "" });
  expect((await project.forge(["approve", "E1"], { env: model.env })).code).toBe(1);
  expect(project.has("a.txt")).toBe(false);
});

test("a red team's test that no longer runs on the moved target is listed as not checked", async () => {
  const attack = { json: { tests: [{ path: "tests/edge.sh", content: "test ! -e other.txt || exit 77\n" }] } };
  const { project, model, run } = await withTeam(
    { "red-team": attack },
    { config: { ...MANUAL, red_team: { enabled: true } } },
  );
  await run();
  project.commit({ "other.txt": "" });
  await project.forge(["approve", "E1"], { env: model.env });
  const { not_checked } = JSON.parse(project.git("notes", "--ref=forge", "show"));
  expect(not_checked.map(({ what }) => what)).toContain("the red team's tests/edge.sh");
});

test("a flaky test doesn't hide that the test command now fails", async () => {
  const project = tinyProject({
    files: { "tests/flaky.sh": "test ! -e a.txt || test -e $MARK || { touch $MARK; exit 1; }\n" },
    config: { project: { commands: { test: "sh run-tests.sh && test ! -e a.txt" }, env: ["MARK"] } },
  });
  project.write({ "a.txt": "" });
  expect((await project.verify([], { env: { MARK: `${project.root}/.git/mark` } })).codes).toContain("no_results");
});

test("a project that never names the changed one is tested too, unless it can't be tested here", async () => {
  const manifest = (test) => ({ type: "module", scripts: { test } });
  const suite = (body) =>
    `import test from "node:test";\nimport fs from "node:fs";\nimport assert from "node:assert";\ntest("t", () => { ${body} });\n`;
  const project = new Project({
    "one/package.json": manifest("node --test"),
    "one/value.txt": "1",
    "one/a.test.js": suite("assert.ok(fs.existsSync('value.txt'));"),
    "two/package.json": manifest("node --test"),
    "two/b.test.js": suite("assert.equal(fs.readFileSync(['..', 'o' + 'ne', 'value.txt'].join('/'), 'utf8'), '1');"),
    "three/package.json": manifest("no-such-runner"),
    "three/c.test.js": suite(""),
  });
  project.write({ "one/value.txt": "2" });
  const receipt = await project.verify();
  expect(receipt.codes).toEqual(["regression"]);
  expect(receipt.not_checked.map(({ what }) => what)).toContain("tests of three");
});

test("a project that seems unaffected still counts if its tests can be run and its proof broke down", async () => {
  const plugin = `export default { name: "breaks", apiVersion: 1, apply(forge) {
    forge.hooks.examine.tap("breaks", ({ project }) => { if (project === "two") throw new Error("once"); });
  } };`;
  const files = ["one", "two"].flatMap((name) => [
    [`${name}/package.json`, { type: "module", scripts: { test: "node --test" } }],
    [`${name}/a.test.js`, 'import test from "node:test";\ntest("t", () => {});\n'],
  ]);
  const project = new Project({
    ...Object.fromEntries(files),
    "breaks.mjs": plugin,
    "studio/config.yaml": { plugins: ["./breaks.mjs"] },
  });
  project.write({ "one/value.txt": "2" });
  expect(await project.verify()).toMatchObject({ verdict: "unknown", codes: ["check_crashed"] });
});
