import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { answer, cancel, tell } from "forge-agent/sdk";
import { expect, test } from "vitest";
import { tempFolder, until } from "../support/project.ts";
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

test("work that missed a note goes back to a worker before it lands, even with no attempt left", async () => {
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

test("after a kill, cancel keeps the worker's files, and holds for an epic that never started too", async () => {
  const { project, engine } = await startHangingWorker([EPICS[0], { ...EPICS[1], depends_on: ["E1"] }]);
  engine.child.kill("SIGKILL");
  await engine.ended;
  expect((await project.forge(["cancel", "E1"])).stdout).toContain("Its work is on forge/E1.");
  expect(project.git("show", "forge/E1:draft.md")).toBe("draft");
  expect((await project.forge(["cancel", "E2"])).stdout).toContain("It had no work to keep.");
  expect((await project.run()).of("epic_started")).toEqual([]);
  expect(await stateOf(project, "E2")).toMatchObject({ state: "shelved", cause: "epic.cancelled" });
});
