import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const claims = (claim) => `echo '${JSON.stringify(claim)}' > .forge/completion.json`;
const withPlugin = (body, options = {}) =>
  tinyProject({
    ...options,
    config: { plugins: ["./plugin.mjs"], ...options.config },
    files: { "plugin.mjs": `export default { name: "mine", apiVersion: 1, apply(forge) { ${body} } };` },
  });
const once = { quality_gates: { max_attempts: 1 } };

test("an honest worker lands, with a receipt, and is never run again", async () => {
  const project = tinyProject({ branch: "trunk", name: "café au lait" });
  const { code, outcome } = await project.run();
  expect(outcome, outcome.message).toMatchObject({ kind: "done", commit: project.git("rev-parse", "trunk") });
  expect(code).toBe(0);
  expect(project.read("E1.txt")).toBe("yes\n");
  expect(project.git("log", "-1", "--format=%(trailers)")).toBe("Forge-Epic: E1");
  expect(project.git("status", "--porcelain")).toBe("");
  const receipt = JSON.parse(project.git("notes", "--ref=forge", "show"));
  expect(receipt).toMatchObject({
    verdict: "pass",
    tree: project.git("rev-parse", "trunk^{tree}"),
    tests: { passed: 2, red_to_green: ["tests::E1"] },
  });
  expect(receipt.not_checked).toContainEqual({ what: "review", why: "no model reviewed this change" });

  project.write({ ".forge": null });
  expect((await project.run()).of("epic_started")).toEqual([]);
});

test("a claim of success over failing tests is caught, and the next attempt hears why", async () => {
  const seen = join(tempFolder(), "prompt");
  const lie = `${adds("E1")}; echo no > E1.txt; ${claims({ status: "done", tests_passed: true })}`;
  const project = tinyProject({
    worker: `if [ $FORGE_ATTEMPT = 1 ]; then ${lie}; else cat > ${seen}; test ! -e E1.txt && ${adds("E1")}; fi`,
  });
  const { code, of, outcome } = await project.run([], { env: { FORGE_STRICT_OUTCOMES: "1" } });
  expect(of("attempt_finished").map(({ verdict }) => verdict)).toEqual(["fail", "pass"]);
  expect(of("completion_mismatch")).toHaveLength(1);
  expect(readFileSync(seen, "utf8")).toContain("tests::E1");
  expect([outcome.kind, code]).toEqual(["done", 1]);
});

test.each([
  ["changes nothing", "true", "empty_diff"],
  ["breaks an old test", `${adds("E1")}; echo bye > greeting.txt`, "regression"],
  ["leaves a malformed report", `${adds("E1")}; echo '{' > .forge/completion.json`, "report_malformed"],
  [
    "lists a file that it didn't change",
    `${adds("E1")}; ${claims({ status: "done", files_changed: ["other.txt"] })}`,
    "completion_mismatch",
  ],
  ["prints without end", "yes", "worker_timeout"],
])("a worker that %s never gets done", async (_, worker, finding) => {
  const project = tinyProject({ worker, config: { ...once, timeouts: { worker: worker === "yes" ? 1 : 600 } } });
  const before = project.git("rev-parse", "main");
  const { code, outcome } = await project.run();
  expect(outcome).toMatchObject({ kind: "shelved", advice: expect.stringContaining("unshelve") });
  expect(outcome.findings.map((one) => one.code)).toContain(finding);
  expect([code, project.git("rev-parse", "main")]).toEqual([1, before]);
});

test("a blocked worker's words reach the user, and what depends on it is left pending", async () => {
  const epics = [
    { id: "A", title: "First" },
    { id: "B", title: "Second", depends_on: ["A"] },
  ];
  const { of } = await tinyProject({ epics, worker: claims({ status: "blocked", summary: "No database here" }) }).run();
  expect(of("epic_outcome")).toMatchObject([
    { epic: "A", kind: "shelved", cause: "worker.blocked", message: expect.stringContaining("No database here") },
    { epic: "B", kind: "abandoned_pending" },
  ]);
  expect([of("attempt_started").length, of("completion_mismatch").length]).toEqual([1, 0]);
});

test.each([
  ["the proven commit", "change.commit"],
  ["the target's own tip", "change.base"],
])("a merge plugin that reports %s as merged is not believed", async (_, commit) => {
  const project = withPlugin(
    `forge.hooks.merge.tapPromise("mine", async (change) => ({ kind: "landed", commit: ${commit} }));`,
  );
  const { of, outcome } = await project.run();
  expect(of("epic_outcome_lie_prevented")).toHaveLength(1);
  expect(outcome.kind).toBe("error");
  expect(project.has("E1.txt")).toBe(false);
});

test("a plugin can neither emit nor throw its way to done", async () => {
  const project = withPlugin(`
    forge.hooks.plan.tap("mine", (plan) => { plan.epic.kind = "docs"; });
    forge.hooks.review.tap("mine", (change, { emit }) => emit({ type: "epic_outcome", kind: "done" }));`);
  const { of } = await project.run();
  expect(of("merge_baseline")[0].receipt.kind).toBe("feature");
  expect(of("epic_outcome")).toMatchObject([
    { kind: "error", cause: "review.plugin_failed", message: expect.stringContaining("mine") },
  ]);
});

test("a review's objection goes back to a worker, and a failing learn tap changes nothing", async () => {
  const project = withPlugin(
    `forge.hooks.review.tapPromise("mine", async ({ change }) => change.head.has("notes.txt") ? [] : [{ code: "no_notes", severity: "fail", message: "Add notes." }]);
     forge.hooks.learn.tap("mine", () => { throw new Error("oops"); });`,
    { worker: `if [ -e E1.txt ]; then echo x > notes.txt; else ${adds("E1")}; fi` },
  );
  const { of, outcome } = await project.run();
  expect([outcome.kind, project.has("notes.txt"), project.has("E1.txt")]).toEqual(["done", true, true]);
  expect(of("plugin_failed")).toMatchObject([{ plugin: "mine", hook: "learn" }]);
});

test("an old failure is named, and doesn't block", async () => {
  const { outcome, of } = await tinyProject({ files: { "tests/old.sh": "false\n" } }).run();
  expect(outcome.kind).toBe("done");
  expect(of("merge_started")[0].receipt.tests.preexisting_failures).toEqual(["tests::old"]);
});

test("subtasks run side by side, each after what it depends on, and land as one commit", async () => {
  const subtasks = [{ id: "a" }, { id: "b" }, { id: "c", depends_on: ["a", "b"] }];
  const worker = `[ $FORGE_SUBTASK != c ] || cat a.txt b.txt || exit 1; ${adds("$FORGE_SUBTASK")}`;
  const project = tinyProject({ worker, epics: [{ id: "E1", title: "Three", subtasks }] });
  const { of, outcome } = await project.run();
  expect([outcome.kind, of("attempt_started").length]).toEqual(["done", 3]);
  expect(of("fan_out").map(({ workers }) => workers)).toEqual([2, 1]);
  expect(project.git("diff", "--name-only", "main^", "main", "--", "?.txt")).toBe("a.txt\nb.txt\nc.txt");
});

test("two subtasks that break only together don't land", async () => {
  const epics = [{ id: "E1", title: "Two", subtasks: [{ id: "a" }, { id: "b" }] }];
  const files = { "tests/either.sh": "! test -e a.txt -a -e b.txt\n" };
  const project = tinyProject({ epics, files, config: once });
  const { of, outcome } = await project.run();
  expect(of("attempt_finished").map(({ verdict }) => verdict)).toEqual(["pass", "pass", "fail"]);
  expect([outcome.kind, outcome.findings[0].code]).toEqual(["shelved", "regression"]);
  expect(project.has("a.txt")).toBe(false);
});

test("a text conflict between subtasks goes back to a worker", async () => {
  const epics = [{ id: "E1", title: "Two", subtasks: [{ id: "a" }, { id: "b" }] }];
  const project = tinyProject({
    epics,
    config: once,
    worker: `echo $FORGE_SUBTASK >> greeting.txt; ${adds("$FORGE_SUBTASK")}`,
  });
  expect((await project.run()).outcome.kind).toBe("done");
  expect(project.read("greeting.txt").trim().split("\n").sort()).toEqual(["a", "b", "hello"]);
});

test("oversize work is split again, with a target 30% tighter each time, and escalated when it stays too large", async () => {
  const project = withPlugin(
    `forge.hooks.plan.tap("mine", (plan) => plan.oversize && { subtasks: [{ id: "x" }, { id: "y", depends_on: ["x"] }] });`,
    {
      worker: `${adds("$FORGE_SUBTASK")}; seq 300 > $FORGE_SUBTASK.big`,
      config: { quality_gates: { max_lines: 70, max_attempts: 1, max_splits: 2 } },
    },
  );
  const { of, outcome } = await project.run();
  expect(of("redecompose_budget_consumed").map(({ budget }) => budget.max_lines)).toEqual([49, 40, 40]);
  expect(new Set(of("diff_preflight_reject").map(({ budget }) => budget.max_lines))).toEqual(new Set([70]));
  expect(outcome).toMatchObject({ kind: "escalated", cause: "redecompose.oversize_stuck", branch: "forge/E1" });
});

test("generated files count toward no limit", async () => {
  const project = tinyProject({
    worker: `${adds("E1")}; seq 300 > table.gen`,
    config: { project: { generated: ["*.gen"] } },
  });
  expect((await project.run()).of("attempt_finished")[0]).toMatchObject({
    verdict: "pass",
    result: { size: { lines: 1, files: 1 } },
  });
});

test("tests get the named variables, copied files and services, and no provider key", async () => {
  const services = { up: 'echo up > "$TMPDIR/db"', ready: 'test -e "$TMPDIR/db"' };
  const check =
    'test "$WANTED" = 1 && test -z "$UNNAMED$OPENAI_API_KEY" && test -e "$TMPDIR/db" && grep -q DB=1 .env && ! grep -q sk- .env\n';
  const project = tinyProject({
    files: { ".gitignore": ".env\n", "tests/env.sh": check },
    config: { project: { env: ["WANTED"], copy: [".env"], services } },
  });
  project.write({ ".env": "DB=1\nOPENAI_API_KEY=sk-0123456789\n" });
  const { of } = await project.run([], { env: { WANTED: "1", UNNAMED: "1" } });
  expect(of("merge_started")[0].receipt.tests).toMatchObject({ passed: 3, failed: 0 });
});

test("a service that isn't ready is an error that costs no attempt", async () => {
  const project = tinyProject({ config: { project: { services: { ready: "false", ready_seconds: 0.1 } } } });
  const { of, outcome } = await project.run();
  expect(outcome).toMatchObject({ kind: "error", message: expect.stringContaining("project.services.ready") });
  expect(of("attempt_finished")).toEqual([]);
});
