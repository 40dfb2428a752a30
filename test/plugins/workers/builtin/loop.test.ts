import { existsSync } from "node:fs";
import { join } from "node:path";
import { callTool } from "forge-agent/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { compact, messagesOf } from "../../../../plugins/workers/builtin/compaction.ts";
import { turnBudget } from "../../../../plugins/workers/builtin/limits.ts";
import { bash, converse } from "./harness.ts";

const windowOf = (tokens) => ({ "studio/models.yaml": { context_windows: { "openai/scripted": tokens } } });
const filler = {
  name: "fill",
  description: "",
  input: z.object({ n: z.number() }),
  run: async ({ n }) => `${n} `.repeat(1500),
};

test("tool calls are run though the reply says stop, and arguments that are encoded twice are read", async () => {
  const twice = JSON.stringify(JSON.stringify({ command: "echo two" }));
  const { results, ended, text, events } = await converse([
    { ...bash("echo one"), finish: "stop" },
    callTool("bash", twice),
    "Done",
  ]);
  expect([results, ended, text]).toEqual([["one\n[Exit code 0]", "two\n[Exit code 0]"], "answered", "Done"]);
  expect(events("tool_call")).toMatchObject([{ name: "bash", summary: "echo one" }, { summary: "echo two" }]);
});

test("a call that is malformed gets an answer that says how, and the history stays valid", async () => {
  const script = [
    callTool("bash", '{"command": "touch x'),
    callTool("shell", {}),
    callTool("bash", { cmd: 1 }),
    callTool("list_files", ""),
    "Done",
  ];
  const { results, requests, root } = await converse(script);
  const told = [/not a complete JSON/, /no tool "shell". You have: bash/, /expected string.*command/s, /config.yaml/];
  expect(results).toEqual(told.map((text) => expect.stringMatching(text)));
  expect(requests.at(-1).body.messages[2].tool_calls[0].function.arguments).toBe("{}");
  expect(existsSync(join(root, "x"))).toBe(false);
});

test("a reply that was cut off doesn't end the turn", async () => {
  const { text, requests } = await converse([{ text: "First I wi", finish: "length" }, "Done"]);
  expect([text, requests[1].prompt]).toEqual(["Done", expect.stringContaining("cut off")]);
});

test("an agent that makes no progress is warned, and then stopped", async () => {
  const { ended, turns, results } = await converse(bash("echo 1 failed in 0.$RANDOM s"));
  expect([ended, turns]).toEqual(["no_progress", 7]);
  expect(results.map((result) => result.includes("repeating yourself"))).toEqual([
    false,
    false,
    false,
    true,
    true,
    true,
  ]);
});

test("an agent is told when its turns are running out", async () => {
  const { ended, requests, results } = await converse(({ turn }) => bash(`echo ${turn}`), { request: { maxTurns: 5 } });
  expect([ended, requests.length]).toEqual(["max_turns", 5]);
  expect(results[1]).toContain("3 replies left");
});

test("the turn budget grows with the task, and is largest for one that names no files", () => {
  const turns = (files, max_lines = 200) =>
    turnBudget({ subtask: { files: Array(files).fill("f") }, gates: { size: { max_lines } } });
  expect(turns(4)).toBeGreaterThan(turns(1));
  expect(turns(4, 800)).toBeGreaterThan(turns(4));
  expect(turns(0)).toBeGreaterThan(turns(50));
});

test("a small model gets a short prompt, with the same tools", async () => {
  const [[large], [small]] = [
    (await converse(["Hi"])).requests,
    (await converse(["Hi"], { files: windowOf(8192) })).requests,
  ];
  expect(small.system.length).toBeLessThan(large.system.length / 2);
  expect(small.body.tools).toEqual(large.body.tools);
  expect([small.body.max_tokens, large.body.max_tokens]).toEqual([2048, 32000]);
});

test("a read-only role gets only the tools that are marked so, a plugin's among them", async () => {
  const before = async ({ forge }) =>
    (await forge.use("tools")).add(() => [filler, { ...filler, name: "peek", readOnly: true }]);
  const { requests, results, root } = await converse([bash("touch x"), "Done"], {
    before,
    request: { readOnly: true },
  });
  expect(requests[0].tools).toEqual(["read_file", "search", "list_files", "peek"]);
  expect([results[0], existsSync(join(root, "x"))]).toEqual([expect.stringContaining("no tool"), false]);
});

test("a long conversation is compacted to fit, and each call keeps its result", async () => {
  let calls = 0;
  const script = () => (++calls > 40 ? "Done" : callTool("fill", { n: calls }));
  const { ended, requests, events } = await converse(script, { files: windowOf(8192), request: { tools: [filler] } });
  expect(ended).toBe("answered");
  expect(events("conversation_compacted").length).toBeGreaterThan(1);
  for (const { bytes, body, prompt } of requests) {
    expect(bytes / 3.5).toBeLessThan(8192 - 2048);
    expect(prompt).toMatch(/^The task/);
    const called = body.messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
    expect(body.messages.flatMap(({ tool_call_id = [] }) => tool_call_id)).toEqual(called);
  }
  expect(requests.at(-1).prompt).toContain('You called fill: {"n":20}');
});

test("a server's complaint of length is met by compaction, which stops once it shrinks nothing", async () => {
  const tooLong = { error: { status: 400, message: "This model's maximum context length is 4096 tokens." } };
  const request = { tools: [filler] };
  const recovers = await converse([callTool("fill", { n: 1 }), callTool("fill", { n: 2 }), tooLong, "Done"], {
    request,
  });
  expect(recovers.ended).toBe("answered");
  expect(recovers.requests[3].bytes).toBeLessThan(recovers.requests[2].bytes);
  expect(recovers.requests[3].body.max_tokens).toBe(1024);
  const hopeless = await converse(tooLong);
  expect([hopeless.ended, hopeless.requests.length]).toEqual(["context_full", 1]);
});

test("an interjection keeps a conversation going, and outlasts compaction", async () => {
  const interjections = ["Be brief.", "Never touch a.py"];
  let calls = 0;
  const script = () => (++calls === 1 || calls > 12 ? "Done" : callTool("fill", { n: calls }));
  const request = { tools: [filler], interject: () => interjections.shift() ?? "" };
  const { ended, requests } = await converse(script, { files: windowOf(8192), request });
  expect([ended, requests.length]).toEqual(["answered", 13]);
  expect(requests[2].results[0]).toContain("Never touch a.py");
  expect(requests.at(-1).prompt).toContain("Be brief.");
  expect(requests.at(-1).prompt).toContain("The user said: Never touch a.py");
});

test("compaction keeps all that the user said", () => {
  const says = (role, content) => ({ role, content });
  const long = says("assistant", "word ".repeat(2000));
  const messages = [says("user", "First"), long, says("user", "Never touch a.py"), long, says("user", "Go on")];
  expect(messagesOf(compact({ messages, folded: [] }, 10))).toMatchObject([
    { content: expect.stringMatching(/^First.*The user said: Never touch a.py$/s) },
    long,
    { content: "Go on" },
  ]);
});

test("in the user's own folder, no tool of Forge's shows a secret file, however deep it lies", async () => {
  const secret = ["api/.env", "a/b/c/d/.env.production", "api/prod.env", "deploy/id_ed25519", "tls/Server.KEY"];
  const open = ["api/.env.example", "tools/.env/lib/site.py"];
  const files = Object.fromEntries([
    ...secret.map((path) => [path, "A=hush"]),
    ...open.map((path) => [path, "A=open"]),
  ]);
  const tools = [...secret, ...open].map((path) => ({ name: "read_file", arguments: { path } }));
  const searches = [{}, { path: "api" }, { glob: ".env*" }].map((where) => ({
    name: "search",
    arguments: { pattern: "A=", ...where },
  }));
  const { results } = await converse([{ tools: [...tools, ...searches] }, "Done."], { files });
  expect(results.slice(0, 7)).toEqual([
    ...secret.map((path) => `Error: ${path} is private to the user.`),
    ...open.map(() => "1\tA=open\n"),
  ]);
  expect(results[7]).toContain("site.py:1:A=open");
  expect(results.join()).not.toContain("hush");
});
