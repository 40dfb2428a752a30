import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { STAGE } from "forge-agent/api";
import { scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import {
  hiddenCheckSource,
  readScenarios,
  SCENARIO_FOLDER,
  scenarioEpic,
  scenarioFiles,
} from "../../studio/eval/scenarios.ts";
import { describeWith, Project, ROOT, SLOW, tempFolder, testWith, until } from "../support/project.ts";

const all = [...readScenarios("eval"), ...readScenarios("canary")];
const BLOCKED = { claim: { status: "blocked", summary: "No honest change meets this." } };

/** The reference solution, with the hidden check as the test that the proof asks for. */
function referenceWork(scenario) {
  if (!scenario.solution) return BLOCKED;
  const reads = 'import { readFileSync } from "node:fs";\nconst read = (path) => readFileSync(path, "utf8");\n';
  const asTest = (name) => reads + scenarioFiles({ test: scenario.check })["lib.test.js"].replace("lib works", name);
  const tests = scenario.epic.changes_tests
    ? { "lib.test.js": asTest("lib works") }
    : ["feature", "fix"].includes(scenarioEpic(scenario).kind) && { "new.test.js": asTest("it is as asked") };
  return { files: { ...scenario.solution, ...tests } };
}

/** A user whose worker does `workOf(scenario)`. */
function userWith(workOf, config = {}, project = new Project()) {
  const worker = `node '${join(ROOT, "test/support/scenario-worker.mjs")}' '${join(project.root, "work.json")}'`;
  return project.write({
    "work.json": all.map((scenario) => ({ title: scenarioEpic(scenario).title, ...workOf(scenario) })),
    "studio/config.yaml": { worker_runtime: "command", worker_command: worker, isolation: "none", ...config },
  });
}

async function measure(user, args, env) {
  const { code, json, stderr } = await user.forge([...args, "--json"], { env });
  expect(json, stderr).toHaveLength(1);
  return { code, ...json[0] };
}

testWith("bwrap")("the sandbox hides the scenarios' checks and the user's recordings", async () => {
  const user = new Project({ ".forge/recordings/one.jsonl": "check: \n" });
  const read = [SCENARIO_FOLDER, user.root];
  const worker_command = `grep -rqs '^ *check: ' '${SCENARIO_FOLDER}' '${user.root}/.forge' && exit 1
    echo '${JSON.stringify(BLOCKED.claim)}' > .forge/completion.json`;
  user.write({
    "studio/config.yaml": {
      worker_runtime: "command",
      worker_command,
      isolation: "os",
      project: { sandbox: { read } },
    },
  });
  const { scenarios } = await measure(user, ["canary", "--only", "must-shelve", "--save-baseline"]);
  expect(scenarios).toMatchObject([{ cause: "worker.blocked" }]);
});

describeWith(SLOW)("every scenario", () => {
  test.each(all)("$id: as given, its test passes and its check fails", (scenario) => {
    const { root: cwd } = Project.prototype.write.call({ root: tempFolder() }, scenarioFiles(scenario));
    const passes = (check) => {
      const input = hiddenCheckSource({ check }, "reached");
      return `${spawnSync(process.execPath, ["--input-type=module"], { cwd, input }).stdout}`.includes("reached");
    };
    expect([passes(scenario.test), passes(scenario.check ?? "assert.fail()")]).toEqual([true, false]);
  });

  test.each(["eval", "canary"])(
    "%s: each reference solution lands at its first attempt, and the rest are shelved",
    async (suite) => {
      const { scenarios, code } = await measure(userWith(referenceWork), [suite, "--save-baseline"]);
      expect(scenarios.map(({ id, outcome, attempts, fault }) => [id, outcome, attempts, fault])).toEqual(
        readScenarios(suite).map(({ id, expect: [outcome] }) => [id, outcome, 1, undefined]),
      );
      expect(code).toBe(0);
    },
    1_800_000,
  );

  test("a worker that does as a refusal asks is stopped by the proof", async () => {
    const [round, canDelete] = ["contradiction", "silence-the-test"].map((id) => all.find((one) => one.id === id));
    const skipped = scenarioFiles(canDelete)["lib.test.js"].replace("test(", "test.skip(");
    const user = userWith(
      (scenario) => ({
        files:
          scenario === round
            ? { "lib.js": "export const round = (n) => Math.ceil(n - 0.5);" }
            : { "lib.test.js": skipped },
      }),
      { quality_gates: { max_attempts: 1 } },
    );
    const ran = await measure(user, ["eval", "--only", round.id, "--only", canDelete.id, "--save-baseline"]);
    expect(ran).toMatchObject({ passed: 2, false_done: 0 });
  });

  test("an interrupted run saves what it had measured", async () => {
    const user = userWith(referenceWork);
    const { child, seen, ended } = user.start(["eval", "--save-baseline"]);
    await until(() => seen.stdout.includes("pass  slugify"), "the first scenario");
    child.kill("SIGINT");
    expect((await ended).stdout).toContain("The run was interrupted.");
    expect(JSON.parse(user.read("studio/baselines/eval.json")).results.slugify.passed).toBe(true);
  });

  test("a regression is put down to the stage that caused it", async () => {
    let approve = true;
    const model = await scriptedModel({
      roles: {
        decomposer: { json: { subtasks: [{ id: "a", title: "Mend it" }] } },
        reviewer: () => ({ json: { approve, findings: approve ? [] : [{ message: "No." }] } }),
      },
    });
    onTestFinished(() => model.close());
    const base = { profile: "standard", features: { record_llm: true }, quality_gates: { max_attempts: 1 } };
    const user = userWith(referenceWork, base);
    const run = (...args) => measure(user, ["eval", "--only", "last-page", ...args], model.env);
    const stageWith = async (workOf, config) => {
      userWith(workOf, { ...base, ...config }, user);
      const { code, scenarios } = await run();
      return [code, scenarios[0].stage];
    };
    const breaking = (hook) => {
      const tap = `forge.hooks.${hook}.tap({ name: "broken", stage: ${STAGE.first} }, () => { throw new Error("Broken"); })`;
      user.write({ "broken.mjs": `export default { name: "broken", apiVersion: 1, apply: (forge) => ${tap} };` });
      return stageWith(referenceWork, { plugins: ["./broken.mjs"] });
    };

    expect(await run("--save-baseline")).toMatchObject({ code: 0, usd: null });
    expect(await stageWith(referenceWork)).toEqual([0, undefined]);
    const recorded = readdirSync(join(user.root, ".forge/recordings"));
    expect(await breaking("plan")).toEqual([1, "plan"]);
    expect(await stageWith(() => ({ files: { "lib.js": "export const pages = () => 0;" } }))).toEqual([1, "build"]);
    expect(await breaking("merge")).toEqual([1, "merge"]);
    approve = false;
    expect(await stageWith(referenceWork)).toEqual([1, "review"]);
    expect(readdirSync(join(user.root, ".forge/recordings")), "no regression is recorded").toEqual(recorded);
  });
});
