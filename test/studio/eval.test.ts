import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attribute, summarizeEvents } from "../../studio/eval/attribution.ts";
import { BaselineNotReady, baselineFile, compare, readBaseline, saveBaseline } from "../../studio/eval/baseline.ts";
import { readScenarios, scenarioDigest, scenarioEpic } from "../../studio/eval/scenarios.ts";
import { Project, tempFolder } from "../support/project.ts";

const gold = readScenarios("eval");
const all = [...gold, ...readScenarios("canary")];

test("there are 30 gold scenarios, and each that may land has a check and a solution", () => {
  expect(new Set(gold.map(({ id }) => id)).size).toBe(30);
  for (const scenario of all) {
    const lands = scenario.expect.includes("done");
    expect([scenario.id, "check" in scenario, "solution" in scenario]).toEqual([scenario.id, lands, lands]);
    expect(scenarioEpic(scenario).title).not.toBe("");
  }
  expect(() => readScenarios("eval", ["slugfy"])).toThrow('Did you mean "slugify"?');
});

const result = (fields) => ({
  version: scenarioDigest(gold[0]),
  passed: true,
  outcome: "done",
  cause: "merge.landed",
  usd: 0,
  attempts: 1,
  objections: 0,
  decided_by: "merge",
  ...fields,
});
const stored = (results) => JSON.stringify({ saved: "2030-01-01T00:00:00Z", results });

test.each([
  ["empty", ""],
  ["a placeholder", '{"placeholder": true}'],
  ["cut short", '{"saved": '],
  ["without results", stored({})],
  ["without a pass", stored({ slugify: result({ passed: false }) })],
  ["of other scenarios", stored({ slugify: result({ version: "older" }) })],
])("a baseline that is %s is not ready", (_, text) => {
  const home = tempFolder();
  mkdirSync(join(home, "studio/baselines"), { recursive: true });
  writeFileSync(baselineFile(home, "eval"), text);
  expect(() => readBaseline(home, "eval", gold)).toThrow(BaselineNotReady);
});

test("a baseline of a model with no rate opens", async () => {
  const home = tempFolder();
  await saveBaseline(home, "eval", { slugify: result({ usd: null }) });
  expect(readBaseline(home, "eval", gold).slugify).toMatchObject({ passed: true, usd: null });
});

test("saving some results keeps the others", async () => {
  const home = tempFolder();
  await saveBaseline(home, "eval", { slugify: result() });
  await saveBaseline(home, "eval", { chunk: result({ version: scenarioDigest(gold[1]) }) });
  expect(Object.keys(readBaseline(home, "eval", gold))).toEqual(["slugify", "chunk"]);
});

const enter = (node) => ({ type: "node_enter", node });
const tried = (verdict) => ({ type: "attempt_finished", verdict });
const built = [enter("plan"), enter("build"), tried("pass"), enter("prove")];
const sentBack = [...built, enter("review"), { type: "subtask_reopened" }, enter("build")];

test.each([
  ["plan", [enter("plan")], "plan.plugin_failed"],
  ["plan", [enter("build"), tried("fail")], "redecompose.oversize_stuck"],
  ["build", [enter("build"), { ...enter("plan"), plugin: "decomposer" }, tried("fail")], "attempts.exhausted"],
  ["review", sentBack, "attempts.exhausted"],
  ["build", [...sentBack, tried("fail")], "attempts.exhausted"],
  ["merge", [...built, enter("review"), enter("merge")], "merge.unanswered"],
])("the journal puts it down to %s (%#)", (stage, events, cause) => {
  expect(summarizeEvents([...events, { type: "epic_outcome", cause }]).decided_by).toBe(stage);
});

test("wrong work that lands is put down to the stage that used to stop it", () => {
  const wrong = result({ passed: false });
  expect(attribute(result(), wrong)).toBe("build");
  expect(attribute(result({ objections: 1 }), wrong)).toBe("review");
  const refused = result({ passed: false, outcome: "shelved", decided_by: "review" });
  expect(compare(refused, wrong)).toEqual({ change: "regressed", stage: "review" });
  expect(compare(refused, result())).toEqual({ change: "improved" });
});

/** A worker that mends `pages` as given, with a test that both the right and the wrong mend pass. */
const mending = (body) => ({
  "studio/config.yaml": {
    worker_runtime: "command",
    worker_command: `echo 'export const pages = (n, per) => ${body};' > lib.js
      sed 's/20, 10), 2/21, 10), 3/; s/lib works/counts a short page/' lib.test.js > short.test.js`,
    isolation: "none",
    plugins: ["./idle.mjs"],
    approval: { mode: "manual" },
    project: { language: "go", target: "trunk", commands: { test: "false" } },
  },
  "idle.mjs": 'export default { name: "idle", apiVersion: 1, apply() {} };',
});

test("eval needs a baseline, and then finds wrong work that the proof let through", async () => {
  const project = new Project(mending("Math.ceil(n / per)"));
  const only = ["eval", "--only", "last-page"];
  expect(await project.forge(only)).toMatchObject({ code: 2, stderr: expect.stringContaining("BaselineNotReady") });
  expect(await project.forge([...only, "--save-baseline"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("1 of 1 passed"),
  });
  expect(project.git("status", "--porcelain")).toBe("?? studio/baselines/");

  const { code, json } = await project.write(mending("Math.ceil(n / per) || 1")).forge([...only, "--json"]);
  expect(json).toMatchObject([{ false_done: 1, scenarios: [{ change: "regressed", stage: "build" }] }]);
  expect(code).toBe(1);
});

test("a worker that can't start gives no baseline, though its epic is shelved as expected", async () => {
  const config = { worker_runtime: "command", worker_command: "sh scripts/worker.sh", isolation: "none" };
  const project = new Project({ "studio/config.yaml": { ...config, quality_gates: { max_attempts: 1 } } });
  const { code, stdout } = await project.forge(["canary", "--only", "must-shelve", "--save-baseline"]);
  expect(stdout).toMatch(/No baseline was saved: the worker failed.*absolute path.*scripts\/worker.sh/);
  expect([code, project.has("studio/baselines")]).toEqual([1, false]);
});
