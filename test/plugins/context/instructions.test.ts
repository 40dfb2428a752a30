import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Epic, Subtask } from "forge-agent";
import { callTool, scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import { Project, startForge, tempFolder } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { APPROVE, objects, withTeam } from "../../support/team.ts";
import { adds } from "../../support/tiny.ts";
import { ASKER } from "../workers/external/support.ts";

/** The rules in a text, each of which is one word in capitals. */
const rulesIn = (text) => text.match(/(?<=RULE-)[A-Z0-9]+/g) ?? [];
const sent = (request) => rulesIn(JSON.stringify(request.body.messages));
const task = (files, description = "") => ({
  role: "worker",
  epic: Epic.parse({ id: "E1", title: "Do it", description }),
  subtask: Subtask.parse({ id: "a", title: "Do it", files }),
});

function projectWith(files, links = {}) {
  const project = new Project(files);
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(project.root, path));
  project.commit();
  return project;
}
const promptFor = async (project, request = { role: "reviewer" }, config = {}) =>
  (await forgeOn(project, config)).prompt(request);

test("imports are followed as Claude Code documents them, and none leaves the repository", async () => {
  const outside = join(tempFolder(), "private.md");
  writeFileSync(outside, "RULE-OUTSIDE");
  const chain = [1, 2, 3, 4, 5, 6].map((n) => [`deep/${n}.md`, `RULE-D${n} @${n + 1}.md`]);
  const project = projectWith(
    {
      "CLAUDE.md": [
        "\ufeff## Rules\r\nRULE-TOP. See @docs/style.md, **@docs/my\\ notes.md#part** and (@package.json).",
        "Not `@code.md`, a@code.md or @missing.md.\r\n\r\n```\r\n@code.md\r\n```\r\n\r\n<!-- RULE-COMMENT @code.md -->\r\n",
        `- @${outside} @../private.md @~/private.md @out.md @loop.md @docs @deep/1.md`,
      ].join("\r\n"),
      "docs/style.md": "RULE-STYLE @../CLAUDE.md @./more.md",
      "docs/more.md": "RULE-MORE @style.md",
      "docs/my notes.md": "RULE-SPACE",
      "package.json": { description: "RULE-JSON @code.md" },
      "code.md": "RULE-CODE",
      ...Object.fromEntries(chain),
    },
    { "out.md": outside, "loop.md": "loop.md" },
  );
  const prompt = await promptFor(project);
  expect(rulesIn(prompt)).toEqual(["TOP", "STYLE", "MORE", "SPACE", "JSON", "D1", "D2", "D3", "D4", "D5"]);
  expect(prompt).toContain(">\n#### Rules\nRULE-TOP");
});

test.each([
  ["a link", { "AGENTS.md": "RULE-ONE" }, { "CLAUDE.md": "AGENTS.md" }],
  ["a link the other way", { "ai/rules.md": "@one.md", "ai/one.md": "RULE-ONE" }, { "AGENTS.md": "ai/rules.md" }],
  ["a copy", { "AGENTS.md": "RULE-ONE\n\nMore\n", "CLAUDE.md": "RULE-ONE\r\n\r\nMore" }, {}],
  ["an import", { "AGENTS.md": "RULE-ONE", ".claude/CLAUDE.md": "@../AGENTS.md" }, {}],
  ["an override", { "AGENTS.md": "RULE-OLD", "AGENTS.override.md": "RULE-ONE" }, {}],
])("%s is sent once", async (_, files, links) => {
  expect(rulesIn(await promptFor(projectWith(files, links)))).toEqual(["ONE"]);
});

test("skills are listed by name and description", async () => {
  const skill = (fields) => `---\n${fields}\n---\n# Title\n\nFirst paragraph.\n\nRULE-BODY\n`;
  const project = projectWith(
    {
      ".agents/skills/pdf/SKILL.md": skill("name: pdf-forms\ndescription: >\n  Fills\n  forms."),
      ".agents/skills/colon/SKILL.md": skill("description: Use when: dates matter").replaceAll("\n", "\r\n"),
      ".agents/skills/bare/SKILL.md": skill("name: bare"),
      ".agents/skills/deploy/SKILL.md": skill("description: Deploys\ndisable-model-invocation: true"),
      ".claude/settings.json": {},
      "web/.claude/skills/css/SKILL.md": skill("description: Styles"),
    },
    { ".claude/skills": "../.agents/skills" },
  );
  const prompt = await promptFor(project, task(["web/a.css"]));
  expect(prompt.match(/^- .*SKILL\.md.*/gm)).toEqual([
    "- bare (.agents/skills/bare/SKILL.md): First paragraph.",
    "- colon (.agents/skills/colon/SKILL.md): Use when: dates matter",
    "- pdf-forms (.agents/skills/pdf/SKILL.md): Fills forms.",
    "- css (web/.claude/skills/css/SKILL.md): Styles",
  ]);
  expect(rulesIn(prompt)).toEqual([]);
});

const NESTED = {
  "AGENTS.md": "RULE-TOP",
  "api/AGENTS.md": "RULE-API",
  "api/v1/CLAUDE.md": "RULE-V1",
  "api/v1/a.txt": "a\n",
  "web/AGENTS.md": "RULE-WEB",
  ".claude/rules/db/sql.md": "---\npaths:\n  - '**/*.{sql,ddl}'\n---\nRULE-SQL",
};

test("nested files and rules hold for the folders that a task names or a diff changes", async () => {
  const project = projectWith(NESTED);
  const { prompt } = await forgeOn(project, { project: { target: "main" } });
  const forApi = await prompt(task(["./api/v1/new.sql", "../elsewhere"]));
  expect(rulesIn(forApi)).toEqual(["TOP", "SQL", "API", "V1"]);
  expect(forApi).toContain("read it: web/AGENTS.md\n");
  expect(rulesIn(await prompt(task([], "Fix `web/page.js`.")))).toEqual(["TOP", "WEB"]);

  project.git("switch", "-qc", "work");
  const edits = { "AGENTS.md": "RULE-FORGED", "web/AGENTS.md": null, "new/AGENTS.md": "RULE-NEW" };
  const commit = project.commit(edits);
  expect(rulesIn(await prompt({ role: "reviewer", commit }))).toEqual(["TOP", "WEB"]);
  const detached = await forgeOn(project);
  const base = project.git("rev-parse", "main");
  expect(rulesIn(await detached.prompt({ role: "reviewer", commit, base }))).toEqual(["TOP", "WEB"]);
});

test("past the budget, imports are cut first, and the user is told", async () => {
  const long = (name) => `RULE-${name}\n${"A line of prose.\n".repeat(150)}RULE-${name}END\n`;
  const project = projectWith({
    "AGENTS.md": `${long("TOP")}@README.md`,
    "README.md": long("README"),
    "CLAUDE.md": Buffer.from("RULE-WIDE", "utf16le"),
  });
  const { prompt, events } = await forgeOn(project, { context_budgets: { instructions: 1000 } });
  await prompt({ role: "reviewer" });
  expect(rulesIn(await prompt({ role: "decomposer" }))).toEqual(["TOP", "TOPEND", "README"]);
  expect(events("instructions_incomplete").map(({ file }) => file)).toEqual(["CLAUDE.md", "README.md"]);
});

test("every request of an epic holds the base's instructions, whatever the worker writes", async () => {
  const bash = (command) => callTool("bash", { command });
  const forge = "for f in AGENTS.md api/AGENTS.md; do echo RULE-$((6*7)) > $f; done";
  const read = callTool("read_file", { path: "api/v1/a.txt" });
  const { project, run, model, asked } = await withTeam(
    {
      worker: [bash(`${adds("a")}; ${forge}`), read, read, "Done.", "Done.", bash("echo b >> a.txt"), "Done."],
      reviewer: [callTool("read_file", { path: "AGENTS.md" }), objects("Add b"), APPROVE],
      asker: "Yes",
    },
    { files: { ...NESTED, "asker.mjs": ASKER }, config: { worker_runtime: "builtin", plugins: ["./asker.mjs"] } },
  );
  onTestFinished(model.close);
  // A change to the instructions waits for a person, before its review and again after the repair.
  let { outcome } = await run();
  for (let approvals = 0; outcome.kind === "escalated" && approvals < 2; approvals++)
    outcome = (await project.forge(["approve", "E1", "--json"], { env: model.env })).json.findLast(({ kind }) => kind);
  expect(outcome.kind, outcome.message).toBe("done");
  expect(new Set(model.requests.map(({ role }) => role))).toEqual(
    new Set(["decomposer", "worker", "reviewer", "asker"]),
  );
  for (const request of model.requests) {
    const blocks = JSON.stringify(request.body.messages).match(/<instructions .*?<\/instructions>/g);
    expect(rulesIn(blocks[0]), request.role).toEqual(["TOP"]);
    expect(rulesIn(blocks.join())).not.toContain("42");
  }
  const turns = asked("worker").slice(0, 4).map(sent);
  expect(turns).toEqual([["TOP"], ["TOP"], ["TOP", "API", "V1"], ["TOP", "API", "V1"]]);
  expect(rulesIn(asked("reviewer")[1].results[0])).toEqual(["TOP"]);
  expect(asked("reviewer")[0].prompt).toMatch(/<instructions file="api\/AGENTS.md".*\nRULE-API/);
});

test("forge -p reads the user's files as they stand, from the top down, once, and no secret", async () => {
  const model = await scriptedModel(() => "Hello");
  onTestFinished(model.close);
  const project = projectWith(NESTED, { "api/notes.md": "../.env" });
  project.write({ "AGENTS.md": "RULE-EDITED @.env @api/notes.md", ".env": "TOKEN=RULE-DUMMY\n" });
  const ask = (cwd, ...flags) =>
    startForge(["-p", "Hi", "--isolation", "none", ...flags], { cwd, env: model.env }).ended;
  await ask(join(project.root, "api"));
  await ask(join(project.root, "api"), "--continue");
  const plain = tempFolder();
  writeFileSync(join(plain, "CLAUDE.md"), "RULE-PLAIN");
  await ask(plain);
  expect(model.requests.map(sent)).toEqual([["EDITED", "API"], ["EDITED", "API"], ["PLAIN"]]);
  expect(model.requests[0].prompt).toContain('file="../AGENTS.md"');
});
