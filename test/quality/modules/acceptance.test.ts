import { runProcess } from "forge-agent";
import { expect, test } from "vitest";
import { runScenario } from "../../../dist/quality/proof/shared/run-scenario.js";
import { isFilled, readAcceptance, Scenario } from "../../../dist/quality/proof/shared/scenarios.js";
import { tempFolder } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

const faultOf = async (scenario) =>
  (await runScenario(Scenario.parse({ name: "s", ...scenario }), { run: runProcess }, tempFolder(), 600))?.message;
const run = "cat; printf 'total 42\\r\\n'; echo careful >&2; echo café > 'out file'";

test.each([
  [{ exit_code: 0 }, { exit_code: 3 }, "exited with 0, not 3"],
  [{ stdout_contains: "42" }, { stdout_contains: ["total", "careful"] }, 'standard output lacks "careful"'],
  [{ input: "hi\n", stdout_matches: ["^total \\d+$", "^hi"] }, { stdout_matches: "^42" }, "doesn't match /^42/"],
  [{ stderr_contains: "careful" }, { stderr_contains: "total" }, 'standard error lacks "total"'],
  [{ file_exists: "out file" }, { file_exists: "other" }, "other doesn't exist"],
  [{ file_contains: { "out file": "café" } }, { file_contains: { "out file": "tea" } }, 'out file lacks "tea"'],
  [{ runtime_under_s: 590 }, { run: "sleep 600", runtime_under_s: 0.05 }, "took over 0.05 s"],
])("%j holds, and %j doesn't", async (met, unmet, fault) => {
  expect(await faultOf({ run, ...met })).toBeUndefined();
  expect(await faultOf({ run, ...unmet })).toContain(fault);
});

test("skeletons are added once, keep the file's comments, and count as unfilled", async () => {
  const project = tinyProject({
    epics: [{ id: "E1", title: "T", acceptance: ["Greets: by name", "Exits"] }],
    files: {
      "ACCEPTANCE.yaml": "\uFEFF# Ours\r\nscenarios:\r\n  - name: Exits\r\n    run: exit\r\n    exit_code: 0\r\n",
    },
  });
  const { command } = await forgeOn(project);
  expect((await command("scenarios generate")).data.added).toHaveLength(1);
  expect((await command("scenarios generate")).data.added).toHaveLength(0);
  expect(project.read("ACCEPTANCE.yaml")).toContain("# Ours\r\n");
  expect(readAcceptance(project.root).scenarios.map((one) => [one.name, isFilled(one)])).toEqual([
    ["Exits", true],
    ["Greets: by name", false],
  ]);
  await expect(command("scenarios generate", {}, ["E2"])).rejects.toThrow('Did you mean "E1"?');
});

test("the scenarios that judge are those of the run's start, and the receipt tells of later edits", async () => {
  const project = tinyProject({
    files: { "ACCEPTANCE.yaml": { scenarios: [{ name: "Hard", run: "false", exit_code: 0 }] } },
  });
  const config = {
    worker_command: `${adds("a")}; : > ${project.root}/ACCEPTANCE.yaml`,
    quality_gates: { max_attempts: 1 },
  };
  const { run, events } = await forgeOn(project, config);
  await run();
  expect(events("attempt_finished").map(({ result }) => result.receipt)).toMatchObject([
    {
      findings: [{ code: "scenario_failed" }],
      not_checked: expect.arrayContaining([expect.objectContaining({ what: "the edits to ACCEPTANCE.yaml" })]),
    },
  ]);
});
