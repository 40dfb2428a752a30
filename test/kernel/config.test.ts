import { join } from "node:path";
import { UsageError } from "forge-agent";
import { expect, test } from "vitest";
import { openForge } from "#internal";
import { builtins } from "../../dist/plugins/builtins.js";
import { readAcceptance } from "../../dist/quality/proof/shared/scenarios.js";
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

const ALIAS_BOMB = Array.from(
  { length: 12 },
  (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 0)}]\n`,
).join("");

test.each([
  [CONFIG, "quality_gates:\n  max_lines: 7\n"],
  [CONFIG, "\ufeffquality_gates:\r\n  max_lines: 7\r\nproject:\r\n"],
  [".forgerc.yaml", "# Lone CRs\rquality_gates:\r  max_lines: 7\r"],
  ["studio/config.yml", "quality_gates:\n  max_lines: 7 #enough\nisolation: auto #as ever\n"],
  [CONFIG, Buffer.from("# caf\xe9\nquality_gates: {max_lines: 7}\n", "latin1")],
  [CONFIG, 'quality_gates: {max_lines: "7", mutate: no}'],
  [".forgerc", '{"quality_gates": {"max_lines": 7}}'],
  ["forge.config.yaml", "quality_gates: {max_lines: 7}"],
  ["studio/config.json", '{"quality_gates": {"max_lines": 7}}'],
  ["forge.config.cjs", "module.exports = { quality_gates: { max_lines: 7 } };"],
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
  [CONFIG, "disable: [parser]", /parser is required/],
  [CONFIG, "plugins: [./gone.mjs]", /gone.mjs was not found/],
  [CONFIG, Buffer.from("isolation: none", "utf16le"), /Save the file as UTF-8/],
  [BACKLOG, "epics:\n  - {id: a, title: x}\n  - {id: a, title: y}\n", /backlog.yaml:3: .*duplicate id "a"/],
  [
    BACKLOG,
    "epics:\n  - {id: a, title: x, depends_on: [b]}\n  - {id: b, title: y, depends_on: [a]}\n",
    /cycle, a -> b -> a/,
  ],
  [BACKLOG, "epics:\n  - {id: ../x, title: x}\n", /backlog.yaml:2: epics\[0\].id is not a safe id/],
  [CONFIG, "isolation: none\napproval: {mode:manual}\n", /config.yaml:2: "mode:manual" has no value/],
  [CONFIG, "approval:\n  mode:manual\n", /config.yaml:1: approval must be .* Put a space after the colon/],
  [CONFIG, "approval:\n\u00a0\u00a0mode: manual\n", /config.yaml:2: .*no-break space/],
  [CONFIG, 'notify: echo "epic #$FORGE_EPIC"\n', /config.yaml:1: notify ends at the "#"/],
  [CONFIG, "project:\n  generated:\n    - *.pb.go\n", /config.yaml:3: .*put it in quotes/],
  [CONFIG, "a: &a [*a]\n", /config.yaml:1: \*a names no anchor/],
  [CONFIG, ALIAS_BOMB, /config.yaml:\d+: its aliases stand for over/],
  [".forgerc.json", '{\n  // "a"\n  "isolation": "none"\n}', /json:2: JSON has no comments/],
  ["package.json", '{\n"forge": {\n"isolaton": "none"}}', /package.json:3: isolaton/],
  [".env", 'A=1\nB="open\nC="x"\n', /\.env:2: the value of B opens a quote/],
  [".env", Buffer.from("A=1\nB=caf\xe9\n", "latin1"), /\.env:2: this is not UTF-8/],
  [BACKLOG, Buffer.from("epics:\n  - {id: a, title: caf\xe9}\n", "latin1"), /backlog.yaml:2: this is not UTF-8/],
  [BACKLOG, "epics:\n  - id: a\n    title: Fix crash #123\n", /backlog.yaml:3: .*write "Fix crash #123" in quotes/],
  [BACKLOG, "epics:\n  - id: a\n    title: x\n    description: #12 again\n", /backlog.yaml:4: .*"#12 again"/],
  [BACKLOG, "epics:\n  - id: a\n    title: !important fix\n", /backlog.yaml:3: .*put it in quotes/],
  [BACKLOG, "epics:\n  - id: a\n    title: &amp; is shown raw\n", /backlog.yaml:3: .*"&amp;".*put it in quotes/],
  [BACKLOG, "epics:\n  - id: a\n    title: ! is shown raw\n", /backlog.yaml:3: .*"!".*put it in quotes/],
  [BACKLOG, "epics:\n  - id: a\n    title: Fix: crash\n", /backlog.yaml:3: .*put it in quotes/],
  [BACKLOG, "epics:\n  - {id: a, title: Read, then write}\n", /backlog.yaml:2: "then write" has no value/],
  [BACKLOG, "epics:\n  - id: a\n", /backlog.yaml:2: epics\[0\].title is missing/],
])("a fault in %s is told with its place and its fix: %#", async (path, text, message) => {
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

test(".env gives each value as it was meant", async () => {
  const lines = [
    "T_A=1\r\n  \r\n  T_B=x",
    "a line with no sign\nT_C=after it",
    "export T_D = 'q # r' # comment",
    "T_E=pass#word #comment",
    'T_F="two\nT_G=lines"',
    "T_H=\nT_I: colon",
    'T_J="say \\"hi\\"\\n"',
    "T_K= # none",
  ];
  const { env } = (await forgeOn(new Project({ ".env": `\ufeff${lines.join("\n")}` }))).forge;
  expect(Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith("T_")))).toEqual({
    T_A: "1",
    T_B: "x",
    T_C: "after it",
    T_D: "q # r",
    T_E: "pass#word",
    T_F: "two\nT_G=lines",
    T_H: "",
    T_I: "colon",
    T_J: 'say "hi"\n',
    T_K: "",
  });
});

test("comments stay comments, and any number of epics may share an anchor", async () => {
  const first = "  - &usual\n    id: a #first\n    title: One # of many\n    kind: fix #bug\n    must_pass: [1.10]\n";
  const more = Array.from({ length: 300 }, (_, n) => `  - { <<: *usual, id: e${n} }\n`).join("");
  const { epics } = await open({ [BACKLOG]: `epics: #all\n${first}${more}` });
  expect(epics).toHaveLength(301);
  expect(epics.at(-1)).toMatchObject({ id: "e299", title: "One", kind: "fix", must_pass: ["1.10"] });
});

test("every .yml file is read, edited in place, and refused beside its twin", async () => {
  const project = new Project({
    "studio/backlog.yml": "epics:\n  - {id: a, title: x}\n",
    "studio/models.yml": "primary: openai/mine\n",
    "studio/agents/reviewer.yml": "prompt: Be kind.\n",
    "ACCEPTANCE.yml":
      "scenarios:\n  - {name: a, stdout_contains: 10.50, stderr_contains: [007, True], file_contains: {1.10: 1e3}}\n",
  });
  const { forge } = await forgeOn(project);
  expect((await forge.use("models")).model().id).toBe("openai/mine");
  expect((await forge.use("roles")).get("reviewer").prompt).toBe("Be kind.");
  expect(readAcceptance(project.root).scenarios).toMatchObject([
    { stdout_contains: ["10.50"], stderr_contains: ["007", "True"], file_contains: { "1.10": ["1e3"] } },
  ]);
  await project.forge(["init"]);
  await project.forge(["backlog", "add", "Fix crash #123"]);
  expect([project.has(BACKLOG), project.read("studio/backlog.yml")]).toEqual([
    false,
    expect.stringContaining('"Fix crash #123"'),
  ]);
  await expect(open({ [CONFIG]: "", "studio/config.yml": "" })).rejects.toThrow(
    /config.yaml and config.yml both exist/,
  );
});

test("a second config is named, or refused where the two have no order", async () => {
  const warnings = [];
  const { root } = new Project({ [CONFIG]: "{}", ".forgerc.yaml": "{}", "package.json": { forge: {} } });
  await (await openForge({ cwd: root, builtins, warn: (message) => warnings.push(message) })).close();
  expect(warnings).toEqual([
    expect.stringMatching(/\.forgerc.yaml is ignored, because studio.config.yaml/),
    expect.stringMatching(/package.json is ignored/),
  ]);
  await expect(open({ ".forgerc": "{}", ".forgerc.json": "{}" })).rejects.toThrow(
    /forgerc and .forgerc.json both exist/,
  );
});

test("a scenario can't expect a bare null, though it may leave an expectation empty", () => {
  const read = (line) =>
    readAcceptance(new Project({ "ACCEPTANCE.yaml": `scenarios:\n  - name: a\n    ${line}\n` }).root);
  expect(() => read("stdout_contains: null")).toThrow(/ACCEPTANCE.yaml:3: .*Write "null" in quotes/);
  expect(() => read("file_contains: { out: ~ }")).toThrow('Write "~" in quotes');
  expect(read("stdout_contains:").scenarios[0].stdout_contains).toEqual([]);
});

test("a fault in a profile's config is told with the profile's file and line", async () => {
  const files = { [CONFIG]: "profile: mine\n", "studio/profiles/mine.yml": "config:\n  approval:\n    mode: manuel\n" };
  await expect(open(files)).rejects.toThrow(/mine.yml:3: approval.mode/);
});

test("a file with a comment that isn't UTF-8 is not rewritten", async () => {
  const project = new Project({ [BACKLOG]: Buffer.from("# caf\xe9\nepics: []\n", "latin1") });
  expect(await project.forge(["backlog", "add", "x"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("UTF-8"),
  });
  expect(project.git("status", "--porcelain")).toBe("");
});
