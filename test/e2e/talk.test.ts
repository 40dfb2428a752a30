import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { answer, cancel, tell } from "forge-agent/sdk";
import { callTool } from "forge-agent/testing";
import { expect, test } from "vitest";
import { SLOW, tempFolder, testWith, until } from "../support/project.ts";
import { plans, withTeam } from "../support/team.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const QUESTION = "Euros or dollars?";
const asks = `echo '{"status": "blocked", "question": "${QUESTION}"}' > .forge/completion.json`;
const EPICS = [
  { id: "E1", title: "Add it", priority: 1 },
  { id: "E2", title: "Add another" },
];
const stateOf = async (project, id = "E1") =>
  (await project.forge(["status", "--json"])).json[0].epics.find((epic) => epic.id === id);
const waitsFor = (file) => `until [ -e ${file} ]; do sleep 0.1; done`;

test("a worker's question waits while other epics go on, and the answer resumes its files at no cost", async () => {
  const notified = `${tempFolder()}/notified`;
  const worker = `if [ $FORGE_EPIC = E2 ]; then ${adds("E2")}
    elif grep -q 'answered: -in euros'; then echo $FORGE_ATTEMPT >> draft.md; ${adds("E1")}
    else echo draft > draft.md; ${asks}; fi`;
  const config = { quality_gates: { max_attempts: 1 }, notify: `printf %s "$FORGE_QUESTION" >> ${notified}` };
  const project = tinyProject({ worker, epics: EPICS, config });
  const engine = project.start(["run"]);
  await until(() => project.has("E2.txt") && engine.seen.stdout.includes(`Question: ${QUESTION}`));

  expect(await stateOf(project)).toMatchObject({ state: "escalated", cause: "worker.question", question: QUESTION });
  expect((await project.forge(["report"])).stdout).toContain(`E1: ${QUESTION} Answer with \`forge answer E1 TEXT\`.`);
  expect(project.git("show", "forge/E1:draft.md")).toBe("draft");
  await expect(answer("E1", " ", { cwd: project.root })).rejects.toThrow("The answer is empty.");
  await answer("E1", "-in euros", { cwd: project.root });
  await until(() => project.has("E1.txt"));
  await expect(answer("E1", "Dollars.", { cwd: project.root })).rejects.toThrow("has no open question");
  engine.child.kill();
  await engine.ended;

  expect([project.read("draft.md"), readFileSync(notified, "utf8")]).toEqual(["draft\n1\n", QUESTION]);
  expect((await project.forge(["trust", "--json"])).json[0].standings).toMatchObject([{ false_claims: 0 }]);
});

testWith(SLOW)("work that missed a note goes back to a worker before it lands, even with no attempt left", async () => {
  const folder = tempFolder();
  const worker = `if grep -q 'Also write a guide'; then echo guide > guide.md
    else touch ${folder}/started; ${waitsFor(`${folder}/told`)}; ${adds("E1")}; fi`;
  const project = tinyProject({ worker, config: { quality_gates: { max_attempts: 1 } } });
  const running = project.run();
  await until(() => existsSync(`${folder}/started`));
  expect(await tell("E1", "Also write a guide.", { cwd: project.root })).toEqual({ epic: "E1", state: "running" });
  writeFileSync(`${folder}/told`, "");
  expect((await running).outcome.kind).toBe("done");
  expect([project.has("E1.txt"), project.has("guide.md")]).toEqual([true, true]);
  expect(await project.forge(["tell", "E1", "More."])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has landed"),
  });
});

test("the planner asks before any work, and the built-in worker gets a note at its next turn", async () => {
  const decomposer = ({ prompt }) =>
    prompt.includes("In euros.") ? plans({ id: "a" }) : { json: { question: QUESTION } };
  const worker = async ({ turn, results }) => {
    if (turn === 0) {
      await tell("E1", "Also write a guide.", { cwd: project.root });
      return callTool("bash", { command: adds("E1") });
    }
    const isTold = turn === 1 && results[0].includes("Also write a guide.");
    return isTold ? callTool("write_file", { path: "guide.md", content: "guide\n" }) : "Done.";
  };
  const config = { worker_runtime: "builtin", disable: ["examiner"] };
  const { project, run, asked } = await withTeam({ decomposer, worker }, { config });
  expect((await run()).outcome).toMatchObject({ kind: "escalated", cause: "planner.question", question: QUESTION });
  await answer("E1", "In euros.", { cwd: project.root });

  const { outcome, of } = await run();
  expect([outcome.kind, of("attempt_started").length, project.has("guide.md")]).toEqual(["done", 1, true]);
  expect(asked("reviewer")[0].prompt).toMatch(/Euros or dollars.*In euros.*Also write a guide/s);
});

testWith(SLOW)("intake asks only in place of its answer, and parallel workers' questions come together", async () => {
  const intake = [{ json: { question: "Which shop?" } }, { json: { acceptance: ["It adds."], question: "None" } }];
  const worker = `if grep -q 'answered: Both'; then ${adds("$FORGE_SUBTASK")}; else echo draft > $FORGE_SUBTASK.md
    echo '{"status": "blocked", "question": "'$FORGE_SUBTASK'?"}' > .forge/completion.json; fi`;
  const epics = [{ id: "E1", title: "Add it", subtasks: [{ id: "a" }, { id: "b" }] }];
  const config = { disable: ["examiner", "integration-architect"] };
  const { project, run } = await withTeam({ intake }, { worker, epics, config });
  expect((await run()).outcome).toMatchObject({ cause: "intake.question", question: "Which shop?" });
  await project.forge(["answer", "E1", "The new one."]);
  expect((await run()).outcome.question.split("\n").sort()).toEqual(["a?", "b?"]);
  expect(project.git("diff", "--name-only", "main", "forge/E1")).toBe("a.md\nb.md");
  await project.forge(["answer", "E1", "Both"]);
  expect([(await run()).outcome.kind, project.has("a.md"), project.has("b.md")]).toEqual(["done", true, true]);
});

/** E1's worker writes a draft and hangs, unless it finds that draft. */
async function startHangingWorker(epics) {
  const started = `${tempFolder()}/started`;
  const worker = `if [ $FORGE_EPIC = E2 ] || [ -e draft.md ]; then ${adds("$FORGE_EPIC")}
    else echo draft > draft.md; touch ${started}; sleep 600; fi`;
  const project = tinyProject({ worker, epics });
  const engine = project.start(["run", "--once", "--json"]);
  await until(() => existsSync(started));
  return { project, engine };
}

test("cancel stops one running epic, and unshelve continues from its files", async () => {
  const { project, engine } = await startHangingWorker(EPICS);
  expect(await cancel("E1", { cwd: project.root })).toEqual({ epic: "E1", state: "shelved", branch: "forge/E1" });
  expect(project.git("show", "forge/E1:draft.md")).toBe("draft");
  await engine.ended;
  expect([project.has("E2.txt"), project.has("draft.md")]).toEqual([true, false]);

  await project.forge(["backlog", "unshelve", "E1"]);
  expect([(await project.run()).outcome.kind, project.read("draft.md")]).toEqual(["done", "draft\n"]);
});

testWith(SLOW)(
  "after a kill, cancel keeps the worker's files, and holds for an epic that never started too",
  async () => {
    const { project, engine } = await startHangingWorker([EPICS[0], { ...EPICS[1], depends_on: ["E1"] }]);
    engine.child.kill("SIGKILL");
    await engine.ended;
    expect((await project.forge(["cancel", "E1"])).stdout).toContain("Its work is on forge/E1.");
    expect(project.git("show", "forge/E1:draft.md")).toBe("draft");
    expect((await project.forge(["cancel", "E2"])).stdout).toContain("It had no work to keep.");
    expect((await project.run()).of("epic_started")).toEqual([]);
    expect(await stateOf(project, "E2")).toMatchObject({ state: "shelved", cause: "epic.cancelled" });
  },
);
