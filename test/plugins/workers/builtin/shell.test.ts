import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { callTool } from "forge-agent/testing";
import { expect, test } from "vitest";
import { tempFolder, until } from "../../../support/project.ts";
import { bash, converse } from "./harness.ts";

const hasEnded = (root, file) => () =>
  /^(Z.*)?$/.test(
    `${spawnSync("ps", ["-o", "stat=", "-p", readFileSync(join(root, file), "utf8").trim()]).stdout ?? ""}`.trim(),
  );

test("`server &` doesn't block, lives on for later commands, and ends with the conversation", async () => {
  const { results, root } = await converse([bash("sleep 9999 & echo $! > pid"), bash("kill -0 $(cat pid)"), "Done"]);
  expect(results).toEqual(["[Exit code 0]", "[Exit code 0]"]);
  await until(hasEnded(root, "pid"), "the server's end");
});

test("a time-out ends the whole process group", async () => {
  // On a busy machine the first time-out may come before the child has started.
  const script = ({ turn, results }) =>
    results.at(-1)?.includes("started")
      ? "Done"
      : bash("sleep 9999 & echo $! > pid; echo started; wait", { timeout: 2 ** turn });
  const { results, root } = await converse(script);
  expect(results.at(-1)).toMatch(/^started\n\[Stopped after \d+ s/);
  await until(hasEnded(root, "pid"), "the child's end");
});

test("a prompt for input can't hang", async () => {
  const { results } = await converse([bash("read answer || echo closed; exit 3"), "Done"]);
  expect(results).toEqual(["closed\n[Exit code 3]"]);
});

test("output is capped to its head and tail, and says how to see the rest", async () => {
  const [result] = (await converse([bash("seq 200000"), "Done"])).results;
  expect(result).toMatch(/^1\n2\n.*characters left out.*\n200000\n\[Output was cut.*\[Exit code 0\]$/s);
  expect(result.length).toBeLessThan(25_000);
});

test("commands get no provider key, even where the config names it", async () => {
  const config = {
    project: { env: ["OPENAI_API_KEY", "OWN_KEY", "PLAIN"] },
    providers: { own: { api_key_env: "OWN_KEY" } },
  };
  const script = [bash('echo "$OPENAI_API_KEY|$OWN_KEY|$PLAIN"'), "Done"];
  expect((await converse(script, { config, env: { OWN_KEY: "k", PLAIN: "p" } })).results[0]).toMatch(/^\|\|p\n/);
});

test("the user's .bashrc is not run", async () => {
  const HOME = tempFolder("home");
  writeFileSync(join(HOME, ".bashrc"), "export FROM_RC=1\n");
  expect((await converse([bash('echo "[$FROM_RC]"'), "Done"], { env: { HOME } })).results).toEqual([
    "[]\n[Exit code 0]",
  ]);
});

test("a background job can be read and stopped", async () => {
  const { results } = await converse([
    bash("echo up; touch started; sleep 9999", { background: true }),
    bash("until [ -e started ]; do sleep 0.05; done"),
    callTool("job", { id: 1, stop: true }),
    callTool("job", { id: 2 }),
    "Done",
  ]);
  expect(results.join("\n")).toMatch(/^up$/m);
  expect(results).toMatchObject(
    [/Job 1: running/, /0/, /Job 1: stopped/, /no job 2/].map((text) => expect.stringMatching(text)),
  );
});

test("a slow job can be waited for", async () => {
  const script = [bash("sleep 2.5; echo built", { background: true }), callTool("job", { id: 1, wait: 60 }), "Done"];
  expect((await converse(script)).results.join("")).toMatch(/built\n.*Job 1: ended with exit code 0/s);
});

test.each([
  ["a plain folder", "true"],
  ["a repository", "git init -q"],
])("search and list work in %s", async (_, prepare) => {
  const many = Object.fromEntries(Array.from({ length: 210 }, (_, at) => [`many/${at}.txt`, "hay\n"]));
  const files = {
    "sé c/a.py": "x\r\nNeedle\r\n",
    "b.js": "needle",
    ".gitignore": "node_modules",
    "node_modules/c.js": "needle",
    ".env": "needle",
    ...many,
  };
  const calls = [
    ["bash", { command: prepare }],
    ["search", { pattern: "ne+dle", ignore_case: true }],
    ["search", { pattern: "eedle", glob: "*.{py,rs}", path: "sé c" }],
    ["search", { pattern: "hay" }],
    ["search", { pattern: "(" }],
    ["list_files", { glob: "*.{js,py}" }],
    ["list_files", {}],
    ["list_files", { path: ".." }],
  ];
  const tools = calls.map(([name, input]) => ({ name, arguments: input }));
  expect((await converse([{ tools }, "Done"], { files })).results.slice(1)).toEqual([
    "b.js:1:needle\nsé c/a.py:2:Needle",
    "sé c/a.py:2:Needle",
    expect.stringContaining("Only the first 100 matches"),
    expect.stringMatching(/^Error/),
    "b.js\nsé c/a.py",
    expect.stringContaining("many/ (210 files)"),
    expect.stringContaining("outside the working folder"),
  ]);
});
