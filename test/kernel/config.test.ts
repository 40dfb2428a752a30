import { join } from "node:path";
import { openForge, UsageError } from "forge-agent";
import { expect, test } from "vitest";
import { builtins } from "../../dist/plugins/builtins.js";
import { Project, startForge, tempFolder } from "../support/project.ts";
import { forgeOn } from "../support/session.ts";

async function open(files) {
  const session = await openForge({ cwd: new Project(files).root, builtins });
  try {
    return { config: session.forge.config, epics: session.backlog() };
  } finally {
    await session.close();
  }
}
const [CONFIG, BACKLOG] = ["studio/config.yaml", "studio/backlog.yaml"];

test.each([
  [CONFIG, "quality_gates:\n  max_lines: 7\n"],
  [CONFIG, "\ufeffquality_gates:\r\n  max_lines: 7\r\nproject:\r\n"],
  [".forgerc.yaml", "# Lone CRs\rquality_gates:\r  max_lines: 7\r"],
  [".forgerc", '{"quality_gates": {"max_lines": 7}}'],
  ["forge.config.mjs", "export default { quality_gates: { max_lines: 7 } };"],
  ["forge.config.ts", "const max_lines: number = 7;\nexport default { quality_gates: { max_lines } };"],
  ["package.json", '\ufeff{"forge": {"quality_gates": {"max_lines": 7}}}'],
])("%s is found, and the rest has defaults", async (path, text) => {
  expect((await open({ [path]: text })).config.quality_gates).toMatchObject({
    max_lines: 7,
    max_files: 4,
    max_attempts: 3,
  });
});

test("empty files, and a broken package.json that isn't Forge's, give the defaults", async () => {
  expect(await open({ [CONFIG]: "", [BACKLOG]: "# none\n" })).toEqual(await open({ "package.json": "{" }));
});

test("a number is an id as it was typed", async () => {
  const { epics } = await open({
    [BACKLOG]: "epics:\n  - {id: 1.10, title: 2024}\n  - {id: 007, title: b, depends_on: [1.10]}\n",
  });
  expect(epics).toMatchObject([
    { id: "1.10", title: "2024" },
    { id: "007", depends_on: ["1.10"] },
  ]);
});

test.each([
  [
    CONFIG,
    "isolation: none\nquality_gates:\n  max_line: 3\n",
    /config.yaml:3: quality_gates.max_line .*Did you mean "max_lines"/,
  ],
  [CONFIG, "approval: {mode: manuel}", /:1: approval.mode .*Did you mean "manual"/],
  [CONFIG, "concurrency: {max_epics: many}", /concurrency.max_epics must be a number/],
  [CONFIG, "project:\n\tlanguage: go\n", /config.yaml:2: .*[Tt]ab/],
  [CONFIG, "project: {language: costum}", /project.language .*Did you mean "custom"/],
  [CONFIG, "worker_runtime: comand", /worker_runtime .*Did you mean "command"/],
  [CONFIG, "disable: [parser]", /parser is part of the proof/],
  [CONFIG, "plugins: [./gone.mjs]", /gone.mjs was not found/],
  [CONFIG, Buffer.from("isolation: none", "utf16le"), /Save the file as UTF-8/],
  [BACKLOG, "epics:\n  - {id: a, title: x}\n  - {id: a, title: y}\n", /backlog.yaml:3: .*duplicate id "a"/],
  [
    BACKLOG,
    "epics:\n  - {id: a, title: x, depends_on: [b]}\n  - {id: b, title: y, depends_on: [a]}\n",
    /cycle, a -> b -> a/,
  ],
  [BACKLOG, "epics:\n  - {id: ../x, title: x}\n", /backlog.yaml:2: epics\[0\].id is not a safe id/],
  [BACKLOG, "epics:\n  - id: a\n", /backlog.yaml:2: epics\[0\].title is missing/],
])("a fault in %s is told with its place and its mend: %#", async (path, text, message) => {
  const error = await open({ [path]: text }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});

test("a wrong call exits 2 with one line, and no stack", async () => {
  const empty = tempFolder();
  const unborn = new Project();
  unborn.git("update-ref", "-d", "HEAD");
  for (const [cwd, args, message] of [
    [empty, ["run", "--once"], /not in a git repository/],
    [unborn.root, ["run", "--once"], /no commit yet/],
    [unborn.root, ["verify", "--kind", "feat"], /--kind can't be "feat"/],
    [empty, ["-C", join(empty, "gone"), "status"], /doesn't exist/],
  ]) {
    const { code, stderr, stdout } = await startForge(args, { cwd }).ended;
    expect([code, stdout, stderr.trim().split("\n").length]).toEqual([2, "", 1]);
    expect(stderr).toMatch(message);
  }
});

test(".env keeps the key that follows a line of spaces", async () => {
  const project = new Project({ ".env": "A=1\r\n  \r\n  FORGE_TEST_KEY=x\r\n" });
  expect((await forgeOn(project)).forge.env.FORGE_TEST_KEY).toBe("x");
});
