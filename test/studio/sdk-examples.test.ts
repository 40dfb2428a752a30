import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { callTool, scriptedModel } from "forge-agent/testing";
import { expect, onTestFinished, test } from "vitest";
import { Project, ROOT, tempFolder } from "../support/project.ts";

const FOLDER = join(ROOT, "docs/examples/sdk");
const project = new Project({ "README.md": "A kiln timer.\n", "studio/config.yaml": { isolation: "none" } });
/** Calls one tool, and then says what it answered. */
const relays =
  (name, input) =>
  ({ results }) =>
    results[0] ?? callTool(name, input);

/** The real command runs each example. Only the model is scripted. */
const EXAMPLES = {
  "basic-query": {
    script: { text: "It is 4.", usage: { input: 9, output: 3 } },
    prints: /^It is 4\.\n3 tokens written\n$/,
  },
  "json-output": {
    script: 'Gladly:\n```json\n{"name": "C", "year": 1972}\n```',
    prints: /^C dates from 1972\n$/,
    check: ([request]) => expect(request).toMatchObject({ tools: [], prompt: expect.stringContaining('"year"') }),
  },
  abort: { script: { text: "Once upon a time", breaks: "stall" }, prints: /^Stopped/ },
  "tool-use": {
    script: relays("read_file", { path: "README.md" }),
    prints: /^> read_file {"path":"README.md"}\n.*A kiln timer/s,
    check: ([{ tools }]) => expect(tools.toSorted()).toEqual(["list_files", "read_file", "search"]),
  },
  "advanced-options": {
    script: relays("write_file", { path: "NOTES.md", content: "First.\n" }),
    prints: /^Working in .*notes\n/,
    check([{ system, tools, body }], stdout) {
      expect([system, body.reasoning_effort]).toEqual([expect.stringContaining("terse release notes"), "low"]);
      expect(tools).not.toContain("bash");
      expect(readFileSync(join(stdout.match(/^Working in (.*)/)[1], "NOTES.md"), "utf8")).toBe("First.\n");
      expect(project.has("NOTES.md")).toBe(false);
    },
  },
  sessions: { script: ({ prompt }) => prompt.match(/the word (\w+)/)?.[1] ?? "None", prints: /^marzipan\n$/ },
  errors: { script: [], prints: /^Exit 2: No conversation no-such-conversation.*\nNot found: FORGE_PATH/ },
  "mcp-servers": { script: relays("mcp__stock__count", { item: "bolts" }), prints: /^> mcp__stock__count\n42 bolts/ },
};

test("no example is left out", () => {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith(".mjs"));
  expect(files.map((file) => file.replace(".mjs", "")).sort()).toEqual(Object.keys(EXAMPLES).sort());
});

test.each(Object.entries(EXAMPLES))("%s", async (name, { script, prints, check }) => {
  const model = await scriptedModel(script);
  onTestFinished(() => model.close());
  const env = { ...process.env, ...model.env, XDG_DATA_HOME: tempFolder() };
  const options = { cwd: project.root, env };
  const { stdout } = await promisify(execFile)(process.execPath, [join(FOLDER, `${name}.mjs`)], options);
  expect(stdout).toMatch(prints);
  check?.(model.requests, stdout);
});
