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
  expect([outcome.kind, of("attempt_started").length]).toEqual(["shelved", 2]);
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
