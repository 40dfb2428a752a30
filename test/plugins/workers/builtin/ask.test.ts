import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { callTool, scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import { filterTools, parseFlags } from "../../../../plugins/workers/builtin/ask/flags.ts";
import { Project, startForge, tempFolder, testWith, until } from "../../../support/project.ts";
import { bash } from "./harness.ts";

async function inFolder(script, cwd = tempFolder("no git")) {
  const model = await scriptedModel(script);
  onTestFinished(model.close);
  const env = { ...model.env, XDG_DATA_HOME: tempFolder("data") };
  const start = (...args) => startForge(["-p", ...args, "--isolation", "none"], { cwd, env });
  return { cwd, model, start, ask: (...args) => start(...args).ended };
}

test("outside git, --json streams the messages, and --continue goes on from them", async () => {
  const write = { path: "a.txt", content: "hi\n" };
  const { cwd, model, ask } = await inFolder([callTool("write_file", write), "Written.", "It was a.txt."]);
  const { code, json } = await ask("Write it", "--json");
  const { session_id } = json[0];
  expect(json).toMatchObject([
    { type: "system", subtype: "init", session_id: expect.any(String) },
    { type: "tool_use", name: "write_file", arguments: write },
    { type: "tool_result", is_error: false },
    { type: "assistant", content: "Writ" },
    { type: "assistant", content: "ten." },
    { type: "result", result: "Written.", session_id, usage: { input_tokens: expect.any(Number), estimated: true } },
  ]);
  expect([code, readFileSync(join(cwd, "a.txt"), "utf8")]).toEqual([0, "hi\n"]);
  expect((await ask("Which file?", "--continue")).stdout).toBe("It was a.txt.\n");
  expect(model.requests[2]).toMatchObject({ prompt: "Write it\nWhich file?", turn: 2 });
  expect(await ask("Again", "--resume", "absent", "--json")).toMatchObject({
    code: 2,
    json: [{ type: "error", exitCode: 2 }],
  });
});

test("the flags reach the model, and a schema's answer comes as bare JSON", async () => {
  const { model, ask } = await inFolder(['Sure:\n```json\n{"n": 4}\n```\nSee [1].']);
  const flags = ["--tools", "", "--system-prompt", "Be brief.", "--reasoning-effort", "xhigh"];
  expect((await ask("Count", ...flags, "--output-schema", '{"type": "object"}')).stdout).toBe('{"n":4}\n');
  expect(model.requests).toMatchObject([
    { tools: [], system: expect.stringMatching(/\.\n\nBe brief.$/), body: { reasoning_effort: "xhigh" } },
  ]);
});

test("--sandbox works in a worktree that is kept, and running out of turns is exit 1", async () => {
  const project = new Project({ "a.txt": "a" });
  const { ask } = await inFolder([bash("echo b > b.txt"), bash("cat a.txt b.txt"), "Read."], project.root);
  const first = await ask("Write", "--sandbox", "try", "--max-turns", "1", "--json");
  expect([first.code, first.json.at(-1)]).toMatchObject([
    1,
    { type: "error", error: expect.stringContaining("all its turns") },
  ]);
  const second = await ask("Read", "--sandbox", "try", "--json");
  expect(second.json.find(({ type }) => type === "tool_result").content).toBe("ab\n[Exit code 0]");
  expect(project.git("status", "--porcelain")).toBe("");
});

test("an interrupted conversation can be resumed, with a result for each call", async () => {
  const both = { tools: [...bash("sleep 9999").tools, ...bash("touch never").tools] };
  const { model, start, ask } = await inFolder([both, "Resumed."]);
  const { child, seen, ended } = start("Wait", "--json", "--conversation-id", "mine");
  await until(() => seen.stdout.includes("tool_use"));
  child.kill("SIGINT");
  expect((await ended).code).toBe(130);
  expect((await ask("Go on", "--resume", "mine")).stdout).toBe("Resumed.\n");
  expect(model.requests[1].results).toEqual([
    expect.stringContaining("Interrupted"),
    expect.stringContaining("Not run"),
  ]);
});

test.each([
  [{ tools: ["bash,read_file"], disallowedTools: ["Bash"] }, ["read_file"]],
  [{ allowedTools: ["mcp__db", "*_file"] }, ["read_file", "mcp__db__query"]],
  [{ tools: ["bash"], allowedTools: ["read_file"] }, []],
])("%j leaves %j", (flags, left) => {
  const all = ["bash", "read_file", "mcp__db__query", "mcp__db2__query"].map((name) => ({ name }));
  expect(filterTools(all, flags, expect.fail).map(({ name }) => name)).toEqual(left);
});

test.each([
  [{ maxTurns: "0" }, /whole number from 1/],
  [{ sandbox: "../up" }, /not a safe id/],
  [{ reasoningEffort: "hihg" }, /Did you mean "high"/],
])("%j is refused", (options, message) => {
  expect(() => parseFlags({ options })).toThrow(message);
});

testWith("bwrap")("a file that takes effect outside the sandbox is set aside, and other work stays", async () => {
  const project = new Project({
    ".gitignore": ".env\n.idea/\n",
    ".husky/pre-commit": "sh check.sh\n",
    "check.sh": "mine\n",
    "docs/AGENTS.md": "mine\n",
    "package.json": "{}",
  }).write({ ".idea/workspace.xml": "mine\n" });
  const outside = tempFolder();
  const model = await scriptedModel([
    bash(
      'echo agent | tee forge.config.mjs .env check.sh code.js .idea/workspace.xml; echo \'{"name": "a"}\' > package.json',
    ),
    callTool("write_file", { path: ".vscode/tasks.json", content: "agent\n" }),
    callTool("write_file", { path: ".idea/tasks.xml", content: "agent\n" }),
    bash(
      `echo '{"forge": {}}' > package.json; rm -r docs; ln -s "${outside}" docs; git init -q sub; git -C sub config core.fsmonitor x`,
    ),
    "Done.",
  ]);
  onTestFinished(model.close);
  const { json, stderr } = await project.forge(["-p", "Go", "--json", "--isolation", "os"], { env: model.env });
  const held = Object.fromEntries(
    json.at(-1).held.map(({ path, kept }) => [path.slice(project.root.length + 1), kept]),
  );
  const written = [".env", ".vscode/tasks.json", "check.sh", "forge.config.mjs"];
  expect(Object.keys(held).sort()).toEqual([...written, "docs/AGENTS.md", "package.json", "sub/.git/config"].sort());
  for (const path of written) expect(readFileSync(held[path], "utf8")).toBe("agent\n");
  for (const path of ["check.sh", "docs/AGENTS.md", ".idea/workspace.xml"]) expect(project.read(path)).toBe("mine\n");
  for (const path of [".env", ".vscode/tasks.json", "forge.config.mjs", ".idea/tasks.xml"])
    expect(project.has(path)).toBe(false);
  expect([project.read("code.js"), project.read("package.json"), readdirSync(outside)]).toEqual([
    "agent\n",
    '{"name": "a"}\n',
    [],
  ]);
  expect(stderr).toContain("forge.config.mjs is Forge's config");
  expect(model.requests[1].results[0]).toContain("saved for the user to approve");
});

test("with no sandbox, an agent's `git gc` leaves the user's history whole", async () => {
  const project = new Project({ "a.txt": "a\n" });
  const model = await scriptedModel([bash("git gc --quiet --prune=now && echo packed"), "Done."]);
  onTestFinished(model.close);
  await project.forge(["-p", "Go", "--isolation", "none"], { env: model.env });
  expect(model.requests[1].results[0]).toContain("packed");
  expect(project.git("show", "HEAD:a.txt")).toBe("a");
});
