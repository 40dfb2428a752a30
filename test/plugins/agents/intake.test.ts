import { callTool } from "forge-agent/testing";
import { expect, test } from "vitest";
import { APPROVE, plans, withTeam } from "../../support/team.ts";
import { adds, tinyProject } from "../../support/tiny.ts";

const understood = (intake, plan = plans({ id: "a" })) => ({ json: { ...plan.json, ...intake } });
const INTAKE = {
  title: "Tidy the greeting",
  kind: "chore",
  acceptance: ["The greeting has a second line."],
  commit: { subject: "Add a second line to the greeting", body: "One line was too curt." },
};
const TIDIES = "echo more >> greeting.txt";

test("the planner's call fills in the title, the kind, the criteria and the commit message", async () => {
  const { project, model, asked } = await withTeam({ decomposer: understood(INTAKE) }, { worker: TIDIES, epics: [] });
  const task = ["task", "-d", "the greeting feels curt to me, could it have another line, please", "--id", "T"];
  expect((await project.forge(task, { env: model.env })).code).toBe(0);
  expect(model.requests.map(({ role }) => role)).toEqual(["decomposer", "reviewer"]);
  expect(asked("reviewer")[0].prompt).toMatch(/\(chore\)[\s\S]*The greeting has a second line/);
  expect(project.git("log", "-1", "--format=%B")).toBe(
    "Add a second line to the greeting\n\nOne line was too curt.\n\nForge-Epic: T",
  );
  expect((await project.forge(["status"])).stdout).toContain("Tidy the greeting");
});

test("what the user wrote stands", async () => {
  const epics = [{ id: "E1", title: "Greet more", kind: "feature", acceptance: ["It is longer."] }];
  const { run } = await withTeam({ decomposer: understood(INTAKE) }, { worker: TIDIES, epics });
  expect((await run()).outcome.findings).toMatchObject([{ code: "untested_change" }]);
});

test("a new plan, which has seen a worker's failure, can't change the kind", async () => {
  const decomposer = [understood({ kind: "feature" }), understood({ kind: "chore" })];
  const worker = `${TIDIES}; grep -q greeting.sh $FORGE_PROMPT_FILE || echo bye > greeting.txt`;
  const { run } = await withTeam({ decomposer }, { worker, config: { quality_gates: { max_attempts: 1 } } });
  const { outcome, of } = await run(["--max-epic-retries", "1"]);
  expect([of("plan_made").length, outcome.findings[0].code]).toEqual([2, "untested_change"]);
});

test("an epic with written subtasks gets a call of its own, and planner and reviewer can read the code but not change it", async () => {
  const reads = (answer) => [callTool("search", { pattern: "hello|more" }), answer];
  const epics = [{ id: "E1", title: "Greet more", subtasks: [{ id: "a" }] }];
  const roles = { intake: reads({ json: INTAKE }), reviewer: reads(APPROVE) };
  const { run, asked } = await withTeam(roles, { worker: TIDIES, epics });
  expect((await run()).outcome.kind).toBe("done");
  expect(asked("intake")[1].results[0]).not.toContain("greeting.txt:2:more");
  expect(asked("reviewer")[1].results[0]).toContain("greeting.txt:2:more");
  expect(asked("reviewer")[0].tools).toEqual(expect.arrayContaining(["read_file", "search", "list_files"]));
  expect(asked("reviewer")[0].tools.filter((name) => /bash|write|edit/.test(name))).toEqual([]);
});

test.each([
  ["In NOTES.md, say that Node.js 20 is needed.", "echo x >> NOTES.md", 0],
  ["Explain the set-up in the README and in docs/new.md", "echo x >> NOTES.md", 0],
  ["Say that Node 20 is needed", "echo x >> NOTES.md", 1],
  ["Describe main.c in NOTES.md", "echo x >> NOTES.md", 1],
  ["Build what NOTES.md describes", "echo 'int x;' >> main.c", 1],
  ["Build what NOTES.md describes", `echo x >> main.c; ${adds("a")}`, 0],
])("with no model, %j (%s) exits with %i", async (task, worker, code) => {
  const project = tinyProject({ worker, epics: [], files: { "NOTES.md": "notes\n", "main.c": "" } });
  expect((await project.forge(["task", "-d", task])).code).toBe(code);
});

const SOURCE = "def double(n):\n    return n * 2\n";

test.each([
  ["adds a comment and a docstring", "done", '# Doubles.\ndef double(n):\n    """Twice n."""\n    return n * 2\n'],
  ["changes the code", "escalated", "def double(n):\n    return abs(n) * 2\n"],
])("a task that the model takes for docs, and whose worker %s, ends %s", async (_, kind, text) => {
  const { run } = await withTeam(
    { decomposer: { json: { ...plans({ id: "a" }).json, kind: "docs" } } },
    { files: { "double.py": SOURCE }, worker: `cat > double.py <<'END'\n${text}END` },
  );
  expect((await run()).outcome.kind).toBe(kind);
});
