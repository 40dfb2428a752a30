import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { expect, test } from "vitest";
import { openForge } from "#internal";
import { builtins } from "../../dist/plugins/builtins.js";
import { BIN, Project, tempFolder, testWith } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

delete process.env.FORGE_ALLOW_CONFIG;
const CONFIG = "studio/config.yaml";

function cloned(project) {
  project.git("remote", "add", "origin", tempFolder());
  return project;
}
const leavesMark = (marks, name) => `import fs from "node:fs";\nfs.writeFileSync("${marks}/${name}", "");\n`;
const pluginNamed = (name) => `export default { name: "${name}", apiVersion: 1, apply() {} };\n`;

/** The names of what opening Forge asks for. The answer is yes. */
async function asked(project, options = {}) {
  const names = [];
  const confirm = async (_, permissions) => names.push(...permissions.map(({ name }) => name)) > 0;
  await (await openForge({ cwd: project.root, builtins, confirm, ...options })).close();
  return names;
}

test.each([
  ["isolation", { isolation: "none" }],
  ["notify", { notify: "true" }],
  ["providers", { providers: { openai: { url: "http://127.0.0.1:9" } } }],
  ["providers", { providers: { openai: { api_key_env: "OTHER_KEY" } } }],
  ["project.services", { project: { services: { up: "true", isolated: false } } }],
  ["project.env", { project: { env: ["A"] } }],
  ["project.copy", { project: { copy: [".env"] } }],
  ["project.sandbox", { project: { sandbox: { read: ["~/notes"], network: false } } }],
  ["project.sandbox", { project: { sandbox: { network: true } } }],
  ["project.sandbox", { project: { sandbox: { hosts: ["example.com"] } } }],
  ["worker_login", { worker_login: { hosts: ["example.com"] } }],
  ["A command", { project: { commands: { test: `cat ${homedir()}/${readdirSync(homedir())[0]}` } } }],
  ["mcp_servers", { mcp_servers: { a: { command: "true", isolated: false } } }],
  ["mcp_servers", { mcp_servers: { a: { command: "true", env: { A: "$".concat("{OPENAI_API_KEY}") } } } }],
  ["mcp_servers", { mcp_servers: { a: { url: "http://127.0.0.1:9" } } }],
  ["worker_login", { worker_login: { files: ["~/notes"] } }],
  ["worker_command", { worker_runtime: "acp", worker_command: "true" }],
  ["opencode.json", { worker_runtime: "opencode" }, { "opencode.json": "{}" }],
  ["preview", { preview: { tunnel: "true" } }],
  ["deploy", { deploy: { env: ["A"] } }],
  ["delivery", { delivery: "pr" }],
  ["github", { github: { api_url: "http://127.0.0.1:9" } }],
  ["executor.temporal", { executor: { temporal: { address: "127.0.0.1:9" } } }],
  ["notify", { profile: "lightweight" }, { "studio/profiles/lightweight.yml": "config: {notify: 'true'}" }],
  ["studio/models.yaml", {}, { "studio/models.yaml": "primary: bedrock/a" }],
  [".env", {}, { ".env": "OPENAI_URL=http://127.0.0.1:9\n" }],
  [".env", {}, { ".env": "FORGE_ALLOW_CONFIG=1\n" }],
  [".forge", {}, { ".forge/journal/note": "" }],
])("a clone asks once for %s: %#", async (name, config, files = {}) => {
  const project = cloned(new Project({ [CONFIG]: config, ...files }));
  expect([await asked(project), await asked(project)]).toEqual([[name], []]);
});

test("what stays in the sandbox, and what is the user's own, is not asked about", async () => {
  const config = {
    worker_runtime: "command",
    worker_command: "sh work.sh > /dev/null",
    project: { commands: { test: "make test" }, services: { up: "./db" }, sandbox: { network: false } },
    providers: { openai: { max_retries: 1 } },
    mcp_servers: { a: { command: "node", args: ["server.js"] } },
    isolation: "none",
  };
  const project = new Project({ [CONFIG]: config, "studio/models.yaml": "primary: openai/a" });
  expect(await asked(project)).toEqual([]);
  cloned(project).write({ ".env": "OPENAI_URL=http://127.0.0.1:9\n" });
  expect(await asked(project, { overrides: { isolation: "none", notify: "true" } })).toEqual([]);
  const mine = new Project({ "mine.yaml": "notify: 'true'" });
  expect(await asked(project, { configFile: `${mine.root}/mine.yaml` })).toEqual([]);
});

test("a tracked .env that Forge has no use for stays unread", async () => {
  const project = cloned(new Project({ ".env": "BASH_ENV=./start.sh\n" }));
  const session = await openForge({ cwd: project.root, builtins });
  await session.close();
  expect(session.forge.env.BASH_ENV).toBeUndefined();
  expect(await asked(project.write({ [CONFIG]: "notify: 'true'" }))).toEqual(["notify", ".env"]);
});

test("it asks again when a value changes, or a file that would run", async () => {
  const project = cloned(
    new Project({
      [CONFIG]: { notify: "npm run tell >> told", plugins: ["./p.mjs"] },
      "package.json": { scripts: { tell: "sh tools/tell.sh" } },
      "tools/tell.sh": '. "$(dirname "$0")/common"\n',
      "tools/common": "true\n",
      "p.mjs": `import "./lib/a.mjs";\n${pluginNamed("p")}`,
      "lib/a.mjs": "",
    }),
  );
  expect(await asked(project)).toEqual(["plugins", "notify"]);
  const unrelated = { told: "x", "package.json": { version: "2.0.0", scripts: { tell: "sh tools/tell.sh" } } };
  expect(await asked(project.write(unrelated))).toEqual([]);
  expect(await asked(project.write({ "tools/common": "false\n" }))).toEqual(["notify"]);
  expect(await asked(project.write({ "lib/a.mjs": "// new\n" }))).toEqual(["plugins"]);
  expect(await asked(project.write({ [CONFIG]: { notify: "true" } }))).toEqual(["notify"]);
  project.git("remote", "set-url", "origin", tempFolder());
  expect(await asked(project)).toEqual(["notify"]);
});

test("with no terminal, nothing runs until `forge config allow`, and help never runs anything", async () => {
  const marks = tempFolder();
  const project = cloned(new Project({ "forge.config.mjs": `${leavesMark(marks, "config")}export default {};\n` }));
  for (const args of [["status"], ["verify"], ["costs"], ["plugin", "remove", "x"]])
    expect(await project.forge(args)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/forge.config.mjs.*forge config allow/s),
    });
  expect(readdirSync(marks)).toEqual([]);
  expect((await project.forge(["config", "allow", "--json"])).json[0].allowed).toMatchObject([
    { name: "forge.config.mjs" },
  ]);
  expect([(await project.forge(["status"])).code, project.git("status", "--porcelain")]).toEqual([0, ""]);
  const own = new Project({ "forge.config.mjs": `${leavesMark(marks, "help")}export default {};\n` });
  expect([(await own.forge(["--help"])).code, readdirSync(marks)]).toEqual([0, ["config"]]);
});

test("`plugin add` allows that plugin, and runs no other", async () => {
  const marks = tempFolder();
  const files = {
    [CONFIG]: { plugins: ["./theirs.mjs"] },
    "theirs.mjs": leavesMark(marks, "ran") + pluginNamed("theirs"),
  };
  const project = cloned(new Project(files)).write({ "mine.mjs": pluginNamed("mine") });
  expect((await project.forge(["plugin", "add", "./mine.mjs"])).code).toBe(0);
  expect((await project.forge(["plugin", "remove", "./theirs.mjs"])).code).toBe(0);
  project.commit();
  expect([await asked(project), readdirSync(marks)]).toEqual([[], []]);
});

test("verify names the command that allows its base's config", async () => {
  const project = cloned(tinyProject());
  project.write({ [CONFIG]: null });
  const { code, stderr } = await project.forge(["verify"]);
  const [, base] = stderr.match(/isolation .*`forge config allow --base (\w+)`/s);
  expect([code, (await project.forge(["config", "allow", "--base", base])).code]).toEqual([2, 0]);
  expect((await project.verify()).codes).toEqual(["config_changed"]);
});

testWith("script")("on a terminal it asks, and remembers only a yes", () => {
  const project = cloned(new Project({ [CONFIG]: { notify: "true" } }));
  const answer = (input) =>
    spawnSync("script", ["-qec", `${process.execPath} ${BIN} config validate`, "/dev/null"], {
      cwd: project.root,
      input,
      encoding: "utf8",
    });
  expect(answer("n\n")).toMatchObject({ status: 2, stdout: expect.stringMatching(/notify runs .*Allow this\?/s) });
  expect(answer("y\n").status).toBe(0);
  expect(answer("")).toMatchObject({ status: 0, stdout: expect.not.stringContaining("Allow this") });
});
