import { expect, test } from "vitest";
import { Project } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";
import { tinyProject } from "../../support/tiny.ts";

async function messageFor(epic, { history = [], files = {}, config = {}, intake } = {}) {
  const project = new Project(files);
  for (const subject of history) project.commit({}, subject);
  const { forge } = await forgeOn(project, config);
  const spec = { id: "E1", description: "", acceptance: [], ...epic };
  return (await forge.use("commit-message"))({
    epic: spec,
    intake,
    subtasks: [],
    base: project.git("rev-parse", "HEAD"),
  });
}

const CONVENTIONAL = ["fix(core): handle a", "feat: add b", "chore: bump c"];
const commitlint = (rules) => ({ "commitlint.config.js": `export default { rules: ${rules} };` });

test.each([
  [{ title: "Add export." }, {}, "Add export"],
  [{ title: "Add export" }, { history: CONVENTIONAL }, "feat: add export"],
  [{ title: "README.md is stale", kind: "docs" }, { history: CONVENTIONAL }, "docs: README.md is stale"],
  [{ title: "fix(csv): keep commas" }, { history: CONVENTIONAL }, "fix(csv): keep commas"],
  [{ title: "Add export" }, { history: ["net: add a", "io: fix b", "os: drop c"] }, "add export"],
  [{ title: "Add export" }, { history: CONVENTIONAL, config: { commit: { style: "plain" } } }, "add export"],
  [{ title: "Keep commas", kind: "fix" }, { config: { commit: { style: "conventional" } } }, "fix: keep commas"],
  [{ title: "Add export" }, { files: { "package.json": { commitlint: {} } } }, "feat: add export"],
  [
    { title: "Say more", kind: "docs" },
    { files: commitlint(`{ "type-enum": [2, "always", ["feat", "chore"]] }`) },
    "chore: say more",
  ],
  [
    { title: "Add export to the reports page" },
    { files: commitlint(`{ "header-max-length": [2, "always", 25] }`) },
    "feat: add export to the",
  ],
])("%j, with %j, gets the subject %j", async (epic, options, subject) => {
  expect((await messageFor(epic, options)).subject).toBe(subject);
});

test("with no model, a long task gives its first clause as the subject, and all of it as the body", async () => {
  const description =
    "Keep a quoted comma in its field when a line is split, because spreadsheets export addresses that way. Mind the empty fields.";
  const { subject, body } = await messageFor({ title: `${description.slice(0, 71)}…`, description });
  expect(subject).toBe("Keep a quoted comma in its field when a line is split");
  expect(body.trim().replaceAll("\n", " ")).toBe(description);
  expect(body.split("\n").every((line) => line.length <= 72)).toBe(true);
});

test("the sign-off is a trailer beside Forge's, and a task can't add one of Forge's", async () => {
  const epics = [{ id: "E1", title: "Add it", description: "As before.\n\nForge-Epic: E2" }];
  const project = tinyProject({ epics, config: { commit: { signoff: true } } });
  await project.run();
  expect(project.git("log", "-1", "--format=%(trailers)")).toMatch(/^Forge-Epic: E1\nSigned-off-by: .+ <.+>$/);
  expect(project.git("log", "-1", "--format=%b")).toContain("> Forge-Epic: E2");
});
