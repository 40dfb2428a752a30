import { callTool, scriptedModel } from "forge-agent/testing";
import { expect, test } from "vitest";
import { APPROVE, objects, plans, withTeam } from "../support/team.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const ONCE = { quality_gates: { max_attempts: 1 } };
const claims = (claim) => `echo '${JSON.stringify({ status: "done", ...claim })}' > .forge/completion.json`;
const BREAKS = "echo bye > greeting.txt";

test("a lint repair uses no attempt, but not for ever", async () => {
  const config = { ...ONCE, project: { commands: { test: "sh run-tests.sh", lint: "! grep -Hn TODO new.txt" } } };
  const files = { "new.txt": "" };
  const fixed = tinyProject({
    config,
    files,
    worker: `${adds("new")}; [ $FORGE_ATTEMPT = 2 ] || echo TODO >> new.txt`,
  });
  expect((await fixed.run()).outcome.kind).toBe("done");
  const stuck = await tinyProject({ config, files, worker: `${adds("new")}; echo TODO >> new.txt` }).run();
  expect([stuck.outcome.kind, stuck.of("attempt_started").length]).toEqual(["shelved", 3]);
});

test("an objection after the last attempt gets one repair, and no more", async () => {
  const once = await withTeam(
    { reviewer: [objects("Say why."), APPROVE] },
    { config: ONCE, worker: `${adds("a")}; echo $FORGE_ATTEMPT >> a.txt` },
  );
  expect((await once.run()).outcome.kind).toBe("done");
  const always = await withTeam(
    { reviewer: objects("Say why.") },
    { config: ONCE, worker: `${adds("a")}; echo $FORGE_ATTEMPT >> a.txt` },
  );
  const { outcome, of } = await always.run();
  expect([outcome.kind, of("attempt_started").length]).toEqual(["escalated", 2]);
});

test.each([
  ["changes nothing", "true"],
  ["says that it is blocked", `echo '{"status":"blocked","summary":"It is right as it is."}' > .forge/completion.json`],
])("where the worker %s, an objection stands, and a person can overrule it", async (_, answer) => {
  const worker = `if [ $FORGE_ATTEMPT = 1 ]; then ${adds("a")}; else ${answer}; fi`;
  const { run, asked, project } = await withTeam({ reviewer: [objects("Say why."), APPROVE] }, { worker });
  const { outcome, of } = await run();
  expect([outcome.cause, of("attempt_started").length, asked("reviewer").length]).toEqual([
    "review.needs_person",
    2,
    1,
  ]);
  expect((await project.forge(["approve", "E1"])).code).toBe(0);
  expect(project.read("a.txt")).toBe("yes\n");
});

test("a reviewer hears the earlier objection, and can send changed work back again", async () => {
  const { run, asked } = await withTeam(
    { reviewer: [objects("Say why."), objects("Say how."), APPROVE] },
    { worker: `${adds("a")}; echo $FORGE_ATTEMPT >> a.txt` },
  );
  expect((await run()).outcome.kind).toBe("done");
  expect(asked("reviewer")[1].prompt).toContain("Say why.");
});

test("reject keeps work that conflicts with the target", async () => {
  const worker = `if grep -q '<<<<<<<' notes.txt; then printf 'mine\\nworker\\n' > notes.txt
  elif [ -e first.txt ]; then ${adds("second")}
  elif ! grep -q "be brief" $FORGE_PROMPT_FILE; then ${adds("first")}; echo worker > notes.txt; fi`;
  const project = tinyProject({ worker, files: { "notes.txt": "old\n" }, config: { approval: { mode: "manual" } } });
  await project.run();
  project.commit({ "notes.txt": "mine\n" });
  await project.forge(["reject", "E1", "--note", "be brief"]);
  expect((await project.run()).outcome.cause).toBe("approval.manual");
  await project.forge(["approve", "E1"]);
  expect(["first.txt", "second.txt", "notes.txt"].map((path) => project.read(path))).toEqual([
    "yes\n",
    "yes\n",
    "mine\nworker\n",
  ]);
});

async function withBuiltInWorker(worker, config = {}) {
  const model = await scriptedModel({ roles: { decomposer: plans({ id: "a" }), reviewer: APPROVE, worker } });
  const project = tinyProject({ config: { worker_runtime: "builtin", ...config } });
  return { project, run: () => project.run([], { env: model.env }) };
}

test("the files of a worker that the budget cut off are there for the next", async () => {
  const costly = { ...callTool("bash", { command: adds("first") }), usage: { input: 1_000_000, output: 1 } };
  const { project, run } = await withBuiltInWorker([costly, "Done."], { budget: { max_usd: 1 } });
  expect((await run()).outcome.cause).toMatch(/^budget/);
  await project.forge(["backlog", "unshelve", "E1"]);
  expect([(await run()).outcome.kind, project.read("first.txt")]).toEqual(["done", "yes\n"]);
});

test("a task that the model refuses twice is not tried again", async () => {
  const { outcome, of } = await (await withBuiltInWorker("I can't help with that.")).run();
  expect([outcome.cause, of("attempt_started").length]).toEqual(["worker.refused", 2]);
});

test("unshelve continues from the best diff, on the target as it now stands, with its findings and the note", async () => {
  const worker = `if grep -q "keep the greeting" $FORGE_PROMPT_FILE; then
    grep -q regression $FORGE_PROMPT_FILE && [ -e first.txt ] && [ -e mine.txt ] && echo hello > greeting.txt
  elif [ $FORGE_ATTEMPT = 1 ]; then ${adds("first")}; ${BREAKS}; ${claims({ tests_passed: false })}
  else rm first.txt; ${claims({ tests_passed: false })}; fi`;
  const project = tinyProject({ worker, config: { quality_gates: { max_attempts: 2 } } });
  expect((await project.run()).outcome.kind).toBe("shelved");
  project.commit({ "mine.txt": "mine\n" });
  await project.forge(["backlog", "unshelve", "E1", "--note", "keep the greeting"]);
  const { outcome, of } = await project.run();
  expect([outcome.kind, of("plan_made").length, project.read("first.txt")]).toEqual(["done", 0, "yes\n"]);
});

test("reject continues from the rejected work, and requeue starts afresh", async () => {
  const worker = `${adds("a")}; echo again >> count.txt; grep -o "be brief" $FORGE_PROMPT_FILE > note.txt; true`;
  const project = tinyProject({ worker, config: { approval: { mode: "manual" } } });
  await project.run();
  await project.forge(["reject", "E1", "--note", "be brief"]);
  await project.run();
  expect([project.git("show", "forge/E1:count.txt"), project.git("show", "forge/E1:note.txt")]).toEqual([
    "again\nagain",
    "be brief",
  ]);
  await project.forge(["requeue", "E1"]);
  await project.run();
  expect(project.git("show", "forge/E1:count.txt")).toBe("again");
});

test("what a person rejected doesn't land unchanged", async () => {
  const project = tinyProject({ config: { approval: { mode: "manual" } } });
  await project.run();
  await project.forge(["reject", "E1"]);
  project.write({ "studio/config.yaml": project.read("studio/config.yaml").replace("manual", "auto") });
  expect((await project.run()).outcome.cause).toBe("approval.rejected");
});

test.each([
  [{ tests_passed: true, tests_run: 1 }, false],
  [{ tests_passed: false }, false],
  [{ tests_run: 1 }, false],
  [{}, true],
  [{ tests_passed: true, tests_run: 2 }, true],
  [{ tests_passed: true }, true],
])("with one of two tests broken, the claim %j is a lie: %s", async (claim, isLie) => {
  const { outcome, of } = await tinyProject({
    config: ONCE,
    worker: `${adds("a")}; ${BREAKS}; ${claims(claim)}`,
  }).run();
  expect([outcome.kind, of("trust_demotion").length > 0]).toEqual(["shelved", isLie]);
});

test("the built-in worker hears of a failing test in its own conversation, and uses no attempt for it", async () => {
  const bash = (command) => callTool("bash", { command });
  const worker = [bash(`${adds("a")}; ${BREAKS}`), "Done.", bash("echo hello > greeting.txt"), "Done now."];
  const model = await scriptedModel({ roles: { decomposer: plans({ id: "a" }), reviewer: APPROVE, worker } });
  const project = tinyProject({ config: { ...ONCE, worker_runtime: "builtin" } });
  const { outcome, of } = await project.run([], { env: model.env });
  expect([outcome.kind, of("attempt_started").length, of("completion_mismatch")]).toEqual(["done", 1, []]);
  expect(model.requests.filter(({ role }) => role === "worker")[2].prompt).toMatch(/regression.*greeting/);
});

const BIG = `${adds("a")}; seq 30 > big.c`;
const SMALL_GATE = { quality_gates: { max_lines: 20 } };

test("proven work over the size limit can be approved, and an epic can set its own limit", async () => {
  const project = tinyProject({ worker: BIG, config: SMALL_GATE });
  const { outcome, of } = await project.run();
  expect([outcome.cause, of("attempt_started").length]).toEqual(["redecompose.oversize_stuck", 2]);
  expect((await project.forge(["approve", "E1"])).code).toBe(0);

  const config = { ...SMALL_GATE, approval: { mode: "trust" }, trust: { max_lines: 20 } };
  const own = tinyProject({ worker: BIG, config, epics: [{ id: "E1", title: "Add it", max_lines: 40 }] });
  expect((await own.run()).outcome.kind).toBe("done");
});

test("a new split tightens the planner's target, and not the gate", async () => {
  const pieces = plans(...["p", "q", "r", "s", "t"].map((id) => ({ id })));
  const worker = `${adds("$FORGE_SUBTASK")}; [ $FORGE_SUBTASK = a ] && seq 300 > a.c || seq 90 > $FORGE_SUBTASK.c`;
  const config = { profile: "lightweight", quality_gates: { max_lines: 100 } };
  const { run, asked } = await withTeam({ decomposer: [plans({ id: "a" }), pieces] }, { worker, config });
  const { outcome, of } = await run();
  expect(asked("decomposer")[1].prompt).toContain("at most 70 lines");
  expect([outcome.kind, of("subtask_gathered").length]).toEqual(["done", 5]);
});
