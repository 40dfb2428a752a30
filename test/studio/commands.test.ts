import { expect, test } from "vitest";
import { formatReceipt } from "../../studio/cli/reports/text.ts";
import { sanitizeText } from "../../studio/cli/terminal.ts";
import { parseTime } from "../../studio/cli/time.ts";
import { Project } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

test("init writes a config that is sound, and backlog add keeps comments and line endings", async () => {
  const project = new Project({ "docs/a.md": "" });
  expect((await project.forge(["-C", "docs", "init"])).stdout).toMatch(/^Wrote \.\.\/studio\/config.yaml/);
  expect(
    JSON.parse(project.read("studio/schemas/config.json")).properties.quality_gates.properties.max_lines.default,
  ).toBe(200);
  project.write({ "studio/backlog.yaml": project.read("studio/backlog.yaml").replaceAll("\n", "\r\n") });
  await project.forge(["backlog", "add", "Déjà vu: split fields", "--kind", "fix"]);
  expect(project.read("studio/backlog.yaml")).toMatch(/# An epic looks like this:\r\n.*id: deja-vu-split-fields\r\n/s);
  const before = project.read("studio/backlog.yaml");
  expect((await project.forge(["backlog", "add", "Next", "--depends-on", "nothing"])).code).toBe(2);
  await project.write({ "studio/schemas/backlog.json": "mine" }).forge(["init"]);
  expect(project.read("studio/schemas/backlog.json")).toBe("mine");
  expect(project.read("studio/backlog.yaml")).toBe(before);
  expect((await project.forge(["config", "validate", "--json"])).json).toMatchObject([{ valid: true, epics: 1 }]);
});

test("an epic that isn't done is told with why and what next, in the run, status, logs and report", async () => {
  const project = tinyProject({
    worker: "printf 'working\\033[2J'; exit 3",
    config: { quality_gates: { max_attempts: 1 } },
  });
  for (const args of [["run", "--once"], ["status"], ["logs", "E1"], ["report", "--since", "1h"]]) {
    const { stdout } = await project.forge(args);
    expect(stdout).toMatch(/exited with 3.*forge backlog unshelve E1/s);
    expect(stdout).not.toContain("\u001b");
  }
});

test("control characters never reach a terminal", () => {
  expect(sanitizeText("a\u001b]0;title\u0007b\u001b[31mc\rd\u202ee\n\tf")).toBe("abc\ufffdd\ufffde\n\tf");
});

test("a time of day is its next or last occurrence", () => {
  const noon = new Date(2030, 0, 10, 12);
  expect([parseTime("", "06:30", 1, noon), parseTime("", "06:30", -1, noon), parseTime("", "90m", 1, noon)]).toEqual([
    new Date(2030, 0, 11, 6, 30),
    new Date(2030, 0, 10, 6, 30),
    new Date(2030, 0, 10, 13, 30),
  ]);
  expect(() => parseTime("--until", "soon", 1)).toThrow(/--until can't be "soon"/);
});

test("doctor names each problem with its mend, and runs the baseline", async () => {
  const { code, json } = await tinyProject({ worker: "", files: { "tests/greeting.sh": "false\n" } }).forge([
    "doctor",
    "--baseline",
    "--json",
  ]);
  expect([code, json[0].checks.filter(({ ok }) => !ok)]).toMatchObject([
    1,
    [
      { name: "worker", message: expect.stringContaining("worker_command") },
      { name: "baseline", message: expect.stringContaining("project.env") },
    ],
  ]);
});

test("preflight holds a plan against the gates, and starts nothing", async () => {
  const project = tinyProject({ epics: [{ id: "E1", title: "Wide", subtasks: [{ id: "a", files: [..."vwxyz"] }] }] });
  expect(await project.forge(["preflight"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("a names 5 files"),
  });
  expect((await project.forge(["status", "--json"])).json[0].epics[0].state).toBe("queued");
});

test("--until stops a worker cleanly, which --allow-escalated takes for a good night", async () => {
  const { code, of } = await tinyProject({ worker: "sleep 1000" }).run(["--until", "3s", "--allow-escalated"]);
  expect([code, of("epic_outcome").filter(({ cause }) => cause !== "run.until"), of("run_finished").length]).toEqual([
    0,
    [],
    1,
  ]);
});

test("doctor names the tests that fail at the base, and says a refusal once", async () => {
  const project = tinyProject({ files: { "tests/old.sh": "false\n" }, config: { worker_runtime: "builtin" } });
  const { stdout } = await project.forge(["doctor", "--baseline"], { env: { FORGE_MODEL: "no-provider" } });
  expect(stdout).toMatch(/1 passed, 1 failed, 0 skipped\n.* catch a regression: tests::old\./);
  expect(stdout.match(/must be provider\/model/g)).toHaveLength(1);
});

test("a finding that a person waived is shown as that, and no other is", () => {
  const [waived, open] = ["a", "b"].map((file) => ({ code: "test_lost", severity: "review", message: "Gone.", file }));
  const tests = { passed: 1, failed: 0, skipped: 0, red_to_green: [], preexisting_failures: [], flaky: [] };
  const receipt = {
    verdict: "review",
    base: "0",
    tests,
    findings: [waived, open],
    waivers: [waived],
    not_checked: [],
    parts: [],
  };
  expect(formatReceipt(receipt)).toMatch(/waived test_lost {2}a\n.*review test_lost {2}b\n/s);
});
