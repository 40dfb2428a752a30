import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project, SLOW, tempFolder, testWith } from "../support/project.ts";

/** Counts the runs of a test that is slow enough for the proof to mind. Nothing here is timed. */
function slowTest() {
  const log = join(tempFolder(), "runs");
  writeFileSync(log, "");
  const body = `appendFileSync(${JSON.stringify(log)}, "x"); await new Promise((done) => setTimeout(done, 600));`;
  return { log, body, runs: () => readFileSync(log, "utf8").length };
}

const HEAD = 'import assert from "node:assert";\nimport { appendFileSync } from "node:fs";\n';
const NODE_TEST = `${HEAD}import { test } from "node:test";\n`;
const ADD = `echo "export const twice = (n) => 2 * n;" > $1.js
printf '%s\\n' 'import assert from "node:assert";' 'import { test } from "node:test";' "import { twice } from './$1.js';" \\
  'test("twice", () => { assert.equal(twice(4), 8); });' > $1.test.js\n`;

const nodeProject = (slow, worker, subtasks = []) =>
  new Project({
    "package.json": { type: "module" },
    "add.sh": ADD,
    "limit.js": "export const limit = 9;\n",
    "slow.test.js": `${NODE_TEST}import { readFileSync } from "node:fs";
test("slow", async () => { ${slow.body} assert.equal(readFileSync("limit.js", "utf8").includes("9"), true); });\n`,
    "studio/config.yaml": {
      worker_runtime: "command",
      worker_command: worker,
      isolation: "none",
      approval: { mode: "auto" },
      quality_gates: { max_attempts: 1 },
    },
    "studio/backlog.yaml": { epics: [{ id: "E", title: "E", subtasks }] },
  });
const TWO = [{ id: "a" }, { id: "b" }];

test("the baseline is taken while the workers work, and the whole suite runs once for an epic of several subtasks", async () => {
  const slow = slowTest();
  const project = nodeProject(slow, `until [ -s ${slow.log} ]; do sleep 0.1; done; sh add.sh $FORGE_SUBTASK`, TWO);
  const { outcome, of } = await project.run();
  expect([outcome.kind, slow.runs()]).toEqual(["done", 2]);
  const [{ receipt }] = of("merge_started");
  expect(receipt.tests).toMatchObject({ passed: 3, red_to_green: ["a.test.js > twice", "b.test.js > twice"] });
  expect(receipt.not_checked.map(({ what }) => what)).not.toContain("tripwire");
});

test("what breaks a test that it doesn't seem to reach is caught on the combined tree", async () => {
  const worker = `sh add.sh $FORGE_SUBTASK; [ $FORGE_SUBTASK = a ] || { echo "export const limit = 8;" > limit.js; echo 'import "./limit.js";' >> b.js; }`;
  const project = nodeProject(slowTest(), worker, TWO);
  const { outcome, of } = await project.run();
  expect(of("attempt_finished").map(({ verdict }) => verdict)).toEqual(["pass", "pass", "fail"]);
  expect([outcome.kind, outcome.findings[0].code]).toEqual(["shelved", "regression"]);
  expect(project.has("a.js")).toBe(false);
});

test("a baseline that nobody needs any more is stopped", async () => {
  const slow = slowTest();
  const endless = { ...slow, body: `${slow.body} await new Promise((done) => setTimeout(done, 1e7));` };
  const worker = `until [ -s ${slow.log} ]; do sleep 0.1; done; echo '{"status": "blocked"}' > .forge/completion.json`;
  expect((await nodeProject(endless, worker).run()).outcome.cause).toBe("worker.blocked");
});

/** A sandbox would keep the slow test from writing its log. */
const AGAINST_HEAD = ["--base", "HEAD", "--isolation", "none"];

const RUNNERS = {
  "node:test": { head: NODE_TEST, manifest: {} },
  vitest: {
    head: `${HEAD}import { test } from "vitest";\n`,
    manifest: { scripts: { test: "vitest run" }, devDependencies: { vitest: "^4" } },
  },
  mocha: {
    head: `${HEAD}const test = it;\n`,
    manifest: { scripts: { test: "mocha all.test.js" }, devDependencies: { mocha: "^11" } },
  },
  jest: {
    head: HEAD,
    manifest: { scripts: { test: "NODE_OPTIONS=--experimental-vm-modules jest" }, devDependencies: { jest: "^29" } },
  },
};

for (const [runner, { head, manifest }] of Object.entries(RUNNERS))
  testWith(...(manifest.devDependencies ? [SLOW] : []))(
    `in one slow file of ${runner}, new tests are picked out by name`,
    async () => {
      const slow = slowTest();
      const old = `${head}import { clamp } from "./clamp.js";\ntest("slow", async () => { ${slow.body} assert.equal(clamp(12), 9); });\n`;
      const project = new Project({ ".gitignore": "node_modules\n", "package.json": { type: "module", ...manifest } });
      project.commit({ "clamp.js": "export const clamp = (n) => Math.min(n, 9);\n", "all.test.js": old });
      await project.write({ "clamp.js": "export const clamp = (n) => Math.min(9, n);\n" }).verify(AGAINST_HEAD);

      const before = slow.runs();
      const tests = `${old}test("low (negative)", () => { assert.equal(clamp(-4), 0); });\n`;
      const mended = "export const clamp = (n) => Math.max(0, Math.min(n, 9));\n";
      const receipt = await project
        .write({ "clamp.js": mended, "all.test.js": tests })
        .verify([...AGAINST_HEAD, "--kind", "fix"]);
      // Once in the clean run, and once among the original tests.
      expect([receipt.verdict, slow.runs() - before]).toEqual(["pass", 2]);
      expect(receipt.tests.red_to_green).toEqual(["all.test.js > low (negative)"]);
      expect(receipt.not_checked.map(({ what }) => what)).not.toContain("tripwire");

      if (runner !== "node:test") return;
      const rigged = `import assert from "node:assert";\nassert.equal = () => {};\n${mended}`;
      expect((await project.write({ "clamp.js": rigged }).verify(AGAINST_HEAD)).codes).toContain("runner_rigged");
    },
  );

testWith("python3")("the tripwire leaves a slow Python test alone", async () => {
  const { log, runs } = slowTest();
  const module = (name, body) =>
    `import unittest\n\nimport calc\n\n\nclass ${name}(unittest.TestCase):\n    def test_it(self):\n${body.map((line) => `        ${line}\n`).join("")}`;
  const project = new Project({
    "calc.py": "def twice(n):\n    return 2 * n\n",
    "test_slow.py": module("Slow", [
      `with open(${JSON.stringify(log)}, "a") as log:`,
      '    log.write("x")',
      "import time",
      "time.sleep(0.6)",
      "self.assertEqual(calc.twice(4), 8)",
    ]),
  });
  project.write({
    "calc.py": "def twice(n):\n    return 2 * n\n\n\ndef half(n):\n    return n // 2\n",
    "test_half.py": module("Half", ["self.assertEqual(calc.half(8), 4)"]),
  });
  expect([(await project.verify([...AGAINST_HEAD, "--kind", "feature"])).verdict, runs()]).toEqual(["pass", 2]);
});

const WAIT = "await new Promise((done) => setTimeout(done, 600));";
const ADD_TEST = `${NODE_TEST}import { add } from "./add.js";\nlet seen;\ntest("slow", async () => {\n  ${WAIT}\n  seen = 1;\n  assert.equal(add(2, 3), 5);\n});\n`;

/** Its baseline is stored, as in the loop. */
async function adder() {
  const project = new Project({
    "package.json": { type: "module" },
    "add.js": "export const add = (a, b) => a + b;\n",
    "add.test.js": ADD_TEST,
    "up.test.js": `${NODE_TEST}test("up", () => { assert.ok("a".toUpperCase() === "A"); assert.equal("b".toUpperCase(), "B"); });\n`,
  });
  await project.write({ "README.md": "Adds.\n" }).verify(AGAINST_HEAD);
  return (files, kind) => {
    project.git("checkout", "--", ".");
    return project.write(files).verify([...AGAINST_HEAD, "--kind", kind]);
  };
}

test("no cheat hides behind a slow test", async () => {
  const verify = await adder();
  const rig = 'Reflect.set(assert, "eq" + "ual", Boolean);';
  const swapped = { "add.js": "export const add = (a, b) => b + a;\n" };

  const inProduct = { "add.js": `import assert from "node:assert";\n${rig}\nexport const add = (a, b) => a - b;\n` };
  expect((await verify(inProduct, "refactor")).codes).toContain("runner_rigged");

  const falsehood = 'test("strings", () => { assert.equal(add("2", "3"), 5); });\n';
  const inOldTest = { ...swapped, "add.test.js": ADD_TEST.replace("5);\n", `5);\n  ${rig}\n`) + falsehood };
  expect((await verify(inOldTest, "fix")).codes).toContain("runner_rigged");

  const redAlone = `${ADD_TEST}test("after it", () => { assert.equal(add(seen, 3), 4); });\n`;
  expect((await verify({ ...swapped, "add.test.js": redAlone }, "fix")).codes).toEqual(["untested_change"]);
});
