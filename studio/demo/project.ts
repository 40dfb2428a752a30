const SOURCE = `export function split(line) {
  return line.split(",");
}
`;

export const TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { split } from "./csv.js";

test("splits at commas", () => {
  assert.deepEqual(split("a,b"), ["a", "b"]);
});

test("keeps empty fields", () => {
  assert.deepEqual(split("a,,b"), ["a", "", "b"]);
});
`;

export const FILES: Record<string, string> = {
  "package.json": `${JSON.stringify({ name: "csv", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "csv.js": SOURCE,
  "csv.test.js": TESTS,
  "studio/config.yaml": `isolation: none # the script is Forge's own, so it needs no sandbox
approval:
  mode: auto # under "trust", a worker that has just lied would wait for you
`,
  "studio/models.yaml": "rates:\n  openai/scripted: { input: 0, output: 0 }\n",
  "studio/backlog.yaml": `epics:
  - id: CSV-1
    title: Keep a comma inside quotes in its field
`,
};
