import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { APPROVE, objects, plans, withTeam } from "../../support/team.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

const attack = (content) => ({
  json: {
    tests: [
      { path: "tests/edge.sh", content },
      { path: "run-tests.sh", content: "exit 0" },
    ],
  },
});

test("under the default profile a small fix takes two model calls, and a project's own prompt is used", async () => {
  const { run, model, asked } = await withTeam(
    {},
    { files: { "studio/agents/reviewer.yaml": { prompt: "Mind the gap." } }, config: { approval: { mode: "trust" } } },
  );
  const { outcome, of } = await run();
  expect([outcome.kind, model.requests.map(({ role }) => role)]).toEqual(["done", ["decomposer", "reviewer"]]);
  expect(asked("reviewer")[0].system).toContain("Mind the gap.");
  expect(of("merge_started")[0].receipt.not_checked.map(({ what }) => what)).not.toContain("review");
});

test("large generated files don't crowd the code out of the reviewer's diff", async () => {
  const worker = `${adds("a")}; echo the-real-change > m.txt; seq 20000 | tee b.gen > z.gen`;
  const config = { project: { generated: ["*.gen"], commands: { test: "sh run-tests.sh" } } };
  const { run, asked } = await withTeam({}, { worker, config });
  await run();
  expect(asked("reviewer")[0].prompt).toMatch(/b\.gen.*\+the-real-change.*z\.gen/s);
  expect(asked("reviewer")[0].prompt.length).toBeLessThan(15_000);
});

test("the receipt tells where the reviewer's model had room for only a part", async () => {
  const reviewer = [{ error: { status: 400, message: "The input is too long" } }, APPROVE];
  const worker = `${adds("a")}; seq -s ' ' 3000 > long.txt`;
  const { of } = await (await withTeam({ reviewer }, { worker })).run();
  expect(of("merge_started")[0].receipt.not_checked).toContainEqual({
    what: "review",
    why: expect.stringContaining("only a part"),
  });
});

test("a decomposer that gives nothing leaves one subtask, and a review that can't be read approves nothing", async () => {
  const { outcome, of } = await (await withTeam({ decomposer: "No idea.", reviewer: "Looks fine!" })).run();
  expect(of("plan_made")[0].subtasks).toHaveLength(1);
  expect(outcome).toMatchObject({ kind: "escalated", cause: "approval.review_unreadable" });
});

test("the validator sends a clashing plan back, and the integration architect's objection goes to the subtask that it names", async () => {
  const decomposer = [
    plans({ id: "a", defines: ["X"] }, { id: "b", defines: ["X"] }),
    plans({ id: "a", defines: ["X"] }, { id: "b", uses: ["X"] }, { id: "c" }),
  ];
  const integration = [{ json: { approve: false, findings: [{ message: "Wire it.", subtask: "a" }] } }, APPROVE];
  const { run, asked } = await withTeam(
    { decomposer, "integration-architect": integration },
    { worker: `${adds("$FORGE_SUBTASK")}; echo $FORGE_ATTEMPT >> $FORGE_SUBTASK.txt` },
  );
  const { outcome, of } = await run();
  expect(asked("decomposer")[1].prompt).toContain("both define X");
  expect(of("plan_made")[0].subtasks[1].depends_on).toEqual(["a"]);
  expect([outcome.kind, of("subtask_reopened").map(({ subtask }) => subtask)]).toEqual(["done", ["a"]]);
});

test("the strict profile brings the whole team, and each member changes what happens", async () => {
  const prompts = join(tempFolder(), "prompts");
  const worker = `cat >> ${prompts}; ${adds("a")}; if [ -e tests/edge.sh ]; then echo edge > edge.txt; fi`;
  const words = (approve, message) => ({ json: { approve, findings: [{ message, blocking: !approve }] } });
  const { project, run, asked } = await withTeam(
    {
      strategist: { json: { order: ["E1"] } },
      architect: { json: { approach: "Keep it in one file." } },
      decomposer: (request) => plans({ id: "a", description: `try ${asked("decomposer").indexOf(request)}` }),
      sketcher: [
        { json: { sketch: "Too much.", estimated_lines: 900 } },
        { json: { sketch: "Write a.txt.", estimated_lines: 2 } },
      ],
      reviewer: (request) =>
        words(asked("reviewer").indexOf(request) !== 0, `opinion ${asked("reviewer").indexOf(request)}`),
      arbiter: APPROVE,
      "security-reviewer": APPROVE,
      "red-team": attack("test -e edge.txt"),
    },
    { worker },
  );
  const { outcome, of } = await run(["--profile", "strict"]);
  expect(outcome.kind, outcome.message).toBe("done");
  expect(project.read(".forge/specs/E1.md")).toContain("Keep it in one file.");
  expect(readFileSync(prompts, "utf8")).toMatch(/Keep it in one file.*Write a\.txt/s);
  expect(of("plan_dropped")).toHaveLength(1);
  expect(of("decomposer_vote")[0]).toMatchObject({ asked: 2, unanimous: true });
  expect(of("reviewer_disagreement_arbitrated")).toMatchObject([{ approvals: 2, objections: 1, approve: true }]);
  expect([project.has("tests/edge.sh"), project.has("edge.txt"), asked("red-team").length]).toEqual([true, true, 1]);
  expect(project.read("run-tests.sh")).not.toBe("exit 0");
});

test.each([
  [false, "shelved_by_redteam", 0],
  [true, "done", 1],
])("with merge_with_debt %s, a red-team test that still fails ends %s", async (merge_with_debt, kind, debts) => {
  const config = { red_team: { enabled: true, merge_with_debt }, quality_gates: { max_attempts: 2 } };
  // As on a fast machine: a repair that changes nothing, within the same second, gives the very same commit.
  const oneSecond = { GIT_AUTHOR_DATE: "2020-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z" };
  const { outcome, of } = await (await withTeam({ "red-team": attack("false") }, { config })).run([], oneSecond);
  expect(new Set(of("subtask_gathered").map(({ head }) => head)).size).toBe(1);
  expect([outcome.kind, of("red_team_merge_with_debt").length, of("attempt_started").length]).toEqual([kind, debts, 2]);
});

test("a red-team test fails the change also where the runner names no file", async () => {
  const config = { red_team: { enabled: true }, quality_gates: { max_attempts: 1 } };
  const { project, run } = await withTeam({ "red-team": attack("false") }, { config });
  project.commit({ "run-tests.sh": project.read("run-tests.sh").replace(' file=\\"$file\\"', "") });
  expect(project.read("run-tests.sh")).not.toContain("file=");
  expect((await run()).outcome.kind).toBe("shelved_by_redteam");
});

test("the receipt tells what the red team and the reviewer did not check", async () => {
  const worker = `${adds("a")}; seq 20000 | tr -d '\\n' > wide.txt`;
  const { run } = await withTeam({ "red-team": "No idea." }, { worker, config: { red_team: { enabled: true } } });
  expect((await run()).of("merge_started")[0].receipt.not_checked).toEqual(
    expect.arrayContaining([
      { what: "the red team", why: "its answer could not be read" },
      { what: "review", why: expect.stringMatching(/^no model read \d+ characters/) },
    ]),
  );
});

test("a change that only removes a check gets the security review, whose objection stops it", async () => {
  const config = { quality_gates: { max_attempts: 1 } };
  const { run } = await withTeam(
    { "security-reviewer": objects("It checks no password.") },
    { config, files: { "view.py": "check(password)\nshow()\n" }, worker: `${adds("a")}; echo 'show()' > view.py` },
  );
  expect((await run()).outcome).toMatchObject({ kind: "escalated", findings: [{ check: "security-reviewer" }] });
});

test("the strategist orders the epics and stops an incoherent one, and a reviewer that approves all raises the alarm", async () => {
  const epics = ["A", "B", "C"].map((id) => ({ id, title: id }));
  const strategist = { json: { order: ["C", "B", "A"], incoherent: [{ id: "B", why: "It asks for both." }] } };
  const config = { approval: { mode: "trust" }, reviewer: { alarm_after: 2 } };
  const { project, run, asked } = await withTeam({ strategist }, { epics, config, worker: adds("$FORGE_EPIC") });
  (await (await forgeOn(project)).forge.use("memory")).addLesson({ text: "Schemas go first.", source: "test" });
  expect((await run()).of("epic_outcome").map(({ epic, cause }) => `${epic} ${cause}`)).toEqual([
    "C merge.landed",
    "B strategist.incoherent",
    "A approval.reviewer_alarm",
  ]);
  expect(asked("strategist")).toHaveLength(1);
  expect(asked("strategist")[0].prompt).toContain("- Schemas go first.");
});

test("the recovery advisor can give up on subtasks that break only together", async () => {
  const roles = {
    decomposer: plans({ id: "a" }, { id: "b" }),
    "recovery-advisor": { json: { action: "give_up", advice: "They exclude each other." } },
  };
  const { outcome, of } = await (
    await withTeam(roles, { files: { "tests/either.sh": "! test -e a.txt -a -e b.txt\n" } })
  ).run();
  expect([outcome.cause, of("attempt_started").length]).toEqual(["merge.given_up", 2]);
});

test("best-of-N takes the proven candidate with the smaller diff, and adaptive search widens after a failure", async () => {
  const first = tempFolder();
  const worker = `[ $FORGE_ATTEMPT = 2 ] || exit 1; ${adds("E1")}; if mkdir ${first}/taken; then seq 9 > extra.txt; fi`;
  const project = tinyProject({ worker, config: { features: { adaptive_search: true, record_training: true } } });
  expect((await project.run()).of("attempt_started").map(({ attempt }) => attempt.number)).toEqual([1, 2, 2]);
  expect([project.has("E1.txt"), project.has("extra.txt")]).toEqual([true, false]);
  expect(JSON.parse(project.read(".forge/training.jsonl").split("\n")[0])).toMatchObject({
    epic: "E1",
    diff: expect.stringContaining("+yes"),
  });
});

test("the fixer takes over where only the build is broken", async () => {
  const plugin = `export default { name: "mine", apiVersion: 1, apply: (forge) => forge.hooks.build.tapPromise("mine", async ({ attempt, run }) => {
    await run(attempt.role === "fixer" ? "rm broken" : ${JSON.stringify(`${adds("E1")}; touch broken`)});
    return { status: "done" };
  }) };`;
  const config = {
    plugins: ["./plugin.mjs"],
    worker_runtime: "mine",
    project: { commands: { build: "test ! -e broken", test: "sh run-tests.sh" } },
  };
  const { outcome, of } = await tinyProject({ config, files: { "plugin.mjs": plugin } }).run();
  expect([outcome.kind, of("attempt_started")[1].attempt]).toMatchObject([
    "done",
    { role: "fixer", gates: { seconds: 300 } },
  ]);
});

test("after a landing, the playtester queues a fix and refactor a clean-up, each proven like any epic", async () => {
  const twice = "seq -f 'a line of code %g' 8 | tee one.txt > two.txt";
  const worker = `case $FORGE_EPIC in E1) ${adds("E1")}; ${twice} ;; *-playtest) ${adds("start")} ;; *-refactor) rm two.txt ;; esac`;
  const project = tinyProject({
    worker,
    config: { features: { refactor: true }, playtest: { command: "cat start.txt", expect: "yes" } },
  });
  expect((await project.run()).of("epic_outcome").map(({ epic, kind }) => `${epic} ${kind}`)).toEqual([
    "E1 done",
    "E1-playtest done",
    "E1-refactor done",
  ]);
  expect(project.read(".forge/playtests/E1.log")).toContain("No such file");
});

test("a program that stays broken gets one fix, however many epics land", async () => {
  const epics = ["A", "B"].map((id) => ({ id, title: id }));
  const project = tinyProject({ epics, worker: adds("$FORGE_EPIC"), config: { playtest: { command: "false" } } });
  const { run, events } = await forgeOn(project);
  await run();
  expect([events("playtest_finished").length, events("epic_queued").map(({ epic }) => epic)]).toEqual([
    3,
    ["A-playtest"],
  ]);
});

test("false claims bring a retrospective, and what the journal doesn't bear out is invalid", async () => {
  const proposals = [
    { title: "Sound", text: "E1 lied.", epics: ["E1"], models: ["command"] },
    { title: "Invented", text: "E7 failed under gpt-9 on 1999-01-01." },
  ];
  const config = { security: { max_mismatches: 1 }, quality_gates: { max_attempts: 1 } };
  const { project, run, model } = await withTeam(
    { retrospective: { json: { proposals } } },
    { config, worker: "true" },
  );
  await run();
  const [invented, sound] = readdirSync(join(project.root, ".forge/evolution")).sort();
  expect(sound).toMatch(/^sound-\w+\.md$/);
  expect(invented).toMatch(/\.invalid\.md$/);
  expect(project.read(`.forge/evolution/${invented}`)).toContain("the epic E7, the model gpt-9, the date 1999-01-01");
  expect((await project.forge(["sleeptime", "--json"], { env: model.env })).json[0].proposals).toEqual([
    `.forge/evolution/${sound}`,
  ]);
});
