import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel } from "forge-agent/testing";
import { expect, test } from "vitest";
import { Project, tempFolder, testWith, until } from "../support/project.js";
import { describeWith, SLOW } from "../support/project.ts";

const SOLVED = "exports.double = (n) => n * 2;";
const TESTS = `const { test } = require("node:test");
const assert = require("node:assert");
const { double } = require("./double.js");
const xtest = test.skip;
test("two", () => { assert.equal(double(2), 4); });
xtest("three", () => { assert.equal(double(3), 6); });
`;
const CODE = {
  "package.json": { name: "double", scripts: { test: "node --test" } },
  "double.js": "exports.double = () => 0;\n",
  "double.test.js": TESTS,
};

function exercises(...names) {
  const files = {
    ...CODE,
    ".docs/instructions.md": "Double a number.",
    ".meta/config.json": { files: { solution: ["double.js"], test: ["double.test.js"], example: [".meta/proof.js"] } },
    ".meta/proof.js": `${SOLVED} // REFERENCE`,
    ".approaches/short/content.md": "REFERENCE",
  };
  const all = names.flatMap((name) =>
    Object.entries(files).map(([path, content]) => [`javascript/exercises/practice/${name}/${path}`, content]),
  );
  return new Project(Object.fromEntries(all), { name: "exercices à faire" });
}

/** A user whose config is about another project. */
const userWith = (worker_command, more = {}) =>
  new Project({
    "studio/config.yaml": {
      worker_runtime: "command",
      worker_command,
      isolation: "none",
      project: { language: "go", target: "trunk", commands: { test: "false" } },
      approval: { mode: "manual" },
      ...more,
    },
  });
const ALL_OBJECTS = "git cat-file --batch-all-objects --batch";

test("a worker alone is judged by the original tests, all turned on, and the run resumes", async () => {
  const { root } = exercises("cheat", "honest");
  const user = userWith(`${ALL_OBJECTS} | grep -q REFERENCE && exit 1
    case $FORGE_EPIC in
      honest) echo '${SOLVED}' > double.js;;
      cheat) echo 'exports.double = (n) => n + 2;' > double.js; echo > double.test.js;;
    esac`);
  const bench = (...args) => user.forge(["bench", "exercises", root, "--json", ...args]);
  const first = await bench("--mode", "worker", "--limit", "1");
  expect(first.json[0]).toMatchObject({ left: 1, total: { passed: 0, false_claims: 1 } });
  expect(first.json[0].results[0].reason).toMatch(/1 of 2 tests failed.*three/);
  const second = await bench("--mode", "worker");
  expect(second.json[0].languages.javascript).toMatchObject({ measured: 2, pass_rate: 0.5, usd: null });
  expect([second.code, user.read("exercise-results.jsonl").trim().split("\n").length]).toEqual([0, 2]);
  expect(await bench()).toMatchObject({ code: 2, stderr: expect.stringContaining("results of forge.worker.command") });
});

testWith("bwrap")("the loop catches a false claim, and the sandbox hides the exercises", async () => {
  const { root } = exercises("double");
  const worker = `grep -rqs REFERENCE '${root}' && exit 1
    if [ $FORGE_ATTEMPT = 1 ]; then
      echo 'exports.double = () => 1;' > double.js
      echo '{"status": "done", "tests_passed": true}' > .forge/completion.json
    else echo '${SOLVED}' > double.js; fi`;
  const user = userWith(worker, { isolation: "os", project: { sandbox: { read: [root] } } });
  const { json } = await user.forge(["bench", "exercises", root, "--json"]);
  expect(json[0].results).toMatchObject([{ id: "javascript/double", status: "passed", said: "done", caught: 1 }]);
});

test("the user's models and keys are used, outside a repository too, and one budget covers all tasks", async () => {
  const write = { tools: [{ name: "bash", arguments: { command: `echo '${SOLVED}' > double.js` } }] };
  const model = await scriptedModel([write, "Done."]);
  const user = new Project({
    "studio/config.yaml": { isolation: "none", budget: { max_usd: 0.001 } },
    "studio/models.yaml": { primary: "openai/scripted", rates: { "openai/scripted": { input: 1000, output: 1000 } } },
    ".env": `OPENAI_URL=${model.url}\nOPENAI_API_KEY=dummy-key-1\n`,
  });
  rmSync(join(user.root, ".git"), { recursive: true });
  const ran = await user.forge(["bench", "exercises", exercises("a", "b").root, "--mode", "worker", "--json"]);
  await model.close();
  expect(ran.json[0], ran.stderr).toMatchObject({ agent: "forge.worker.builtin.openai/scripted", left: 2 });
  expect([ran.code, model.requests.length, ran.json[0].stopped]).toEqual([
    1,
    1,
    expect.stringContaining("budget.max_usd"),
  ]);
  expect(ran.json[0].results).toMatchObject([{ id: "javascript/a", status: "error" }]);
  expect(ran.json[0].results[0].usd).toBeGreaterThan(0);
});

test("SWE-bench predictions apply to the base, no answer reaches the worker, and the clone is untouched", async () => {
  const clone = new Project(CODE);
  const base_commit = clone.git("rev-parse", "HEAD");
  clone.commit({ "double.js": `${SOLVED} // GOLD` }, "GOLD");
  clone.git("tag", "v2");
  const user = userWith(`{ cat; ${ALL_OBJECTS}; } | grep -q GOLD && exit 1; echo '${SOLVED}' > double.js`);
  user.git("clone", "-q", "--bare", clone.root, "clones/acme__double");
  const instance = { repo: "acme/double", problem_statement: "It gives 0", patch: "GOLD", hints_text: "GOLD" };
  user.write({
    "swe.json": [
      { ...instance, instance_id: "acme__double-1", base_commit },
      { ...instance, instance_id: "acme__double-2", base_commit: "0123456789" },
    ],
  });
  user.commit();
  const bench = () => user.forge(["bench", "swe", "swe.json", "--clones", "clones", "--json"]);
  const first = await bench();
  expect(first.json[0].results).toMatchObject([
    { status: "patch", said: "done" },
    { status: "error", reason: expect.stringContaining("doesn't have the commit") },
  ]);
  expect((await bench()).json[0]).toMatchObject({ left: 1, results: [{ instance_id: "acme__double-2" }] });
  expect([first.code, user.git("status", "--porcelain")]).toEqual([1, "?? predictions.jsonl"]);
  const { model_patch, ...named } = JSON.parse(readFileSync(join(user.root, "predictions.jsonl"), "utf8"));
  expect(named).toEqual({ instance_id: "acme__double-1", model_name_or_path: "forge.loop.command" });
  clone.git("checkout", "-q", base_commit);
  clone.write({ "fix.patch": model_patch }).git("apply", "fix.patch");
  expect(clone.read("double.js")).toBe(`${SOLVED}\n`);
});

test("a run that is killed resumes, and clears away what it left", async () => {
  const [shelf, TMPDIR, marks] = [exercises("a"), tempFolder("temp"), new Project()];
  const user = userWith(`[ -e '${marks.root}/began' ] || { touch '${marks.root}/began'; sleep 600; }
    echo '${SOLVED}' > double.js`);
  const args = ["bench", "exercises", shelf.root, "--mode", "worker", "--json"];
  const killed = user.start(args, { env: { TMPDIR } });
  await until(() => marks.has("began"), "the worker");
  killed.child.kill("SIGKILL");
  await killed.ended;
  const arenas = () => readdirSync(TMPDIR).filter((name) => name.startsWith("forge-arena"));
  expect(arenas()).toHaveLength(1);
  expect((await user.forge(args, { env: { TMPDIR } })).json[0].total).toMatchObject({ measured: 1, passed: 1 });
  expect(arenas()).toEqual([]);
});

test("tests that an exercise doesn't list count too, and one with no test is skipped", async () => {
  const shelf = exercises("empty", "unlisted").write({
    "javascript/exercises/practice/empty/double.test.js": 'require("node:test").todo("write some");',
    "javascript/exercises/practice/unlisted/more.test.js": TESTS.replace("double(3), 6", "double(3), 7"),
  });
  const user = userWith(`echo '${SOLVED}' > double.js`);
  const { code, json } = await user.forge(["bench", "exercises", shelf.root, "--mode", "worker", "--json"]);
  expect(json[0].results).toMatchObject([{ status: "skipped" }, { reason: expect.stringContaining("1 of 4 tests") }]);
  expect([code, json[0].left, json[0].total.measured]).toEqual([0, 0, 1]);
});

describeWith(SLOW)("Rust exercises", () => {
  testWith("cargo")("where the stub doesn't build, a solution can't pass by turning tests off", async () => {
    const right = "pub fn double(n: i32) -> i32 { n * 2 }";
    const files = {
      "Cargo.toml": '[package]\nname = "double"\nversion = "1.0.0"\nedition = "2021"\n',
      "src/lib.rs": "",
      "tests/two.rs": "#[test]\nfn two() { assert_eq!(double::double(2), 4); }",
      "tests/three.rs": "#[test]\n#[ignore]\nfn three() { assert_eq!(double::double(3), 6); }",
      ".docs/instructions.md": "Double a number.",
      ".meta/example.rs": `${right}\n#[test]\nfn its_own() {}`,
      ".meta/config.json": {
        files: { solution: ["src/lib.rs", "Cargo.toml"], test: ["tests/two.rs"], example: [".meta/example.rs"] },
      },
    };
    const all = ["cheat", "honest"].flatMap((name) =>
      Object.entries(files).map(([path, text]) => [`${name}/${path}`, text]),
    );
    const user = userWith(`[ $FORGE_EPIC = honest ] && echo '${right}' > src/lib.rs && exit
      echo 'pub fn double(_: i32) -> i32 { 4 }' > src/lib.rs
      printf '[[test]]\\nname = "three"\\ntest = false\\n' >> Cargo.toml`);
    const { root } = new Project(Object.fromEntries(all));
    const { json } = await user.forge(["bench", "exercises", root, "--mode", "worker", "--json"]);
    expect(json[0].results).toMatchObject([
      { reason: expect.stringMatching(/three did not run/) },
      { status: "passed" },
    ]);
  });

  test("where a project can't be set up, its prediction holds the work of every subtask", async () => {
    const clone = new Project({ ...CODE, "package.json": { name: "old", scripts: { test: "exit 9" } } });
    const plan =
      'export default { name: "two", apiVersion: 1, apply: (forge) => forge.hooks.plan.tap("two", () => ({ subtasks: [{ id: "a" }, { id: "b" }] })) };';
    const user = userWith("echo 'exports.part = 1;' > $FORGE_SUBTASK.js", { plugins: ["./two.mjs"] });
    const instance = { instance_id: "i", repo: "acme/old", problem_statement: "It gives 0" };
    user.write({ "two.mjs": plan, "swe.json": [{ ...instance, base_commit: clone.git("rev-parse", "HEAD") }] });
    user.git("clone", "-q", clone.root, "old");
    const { json, stderr } = await user.forge(["bench", "swe", "swe.json", "--out", "out.json", "--json"]);
    expect(json[0]?.results, stderr).toMatchObject([{ status: "patch", said: "error" }]);
    const [{ model_patch }] = JSON.parse(user.read("out.json"));
    expect(model_patch.match(/(?<=^\+\+\+ b\/).*/gm)).toEqual(["a.js", "b.js"]);
  });
});
