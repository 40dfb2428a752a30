import { scriptedModel } from "forge-agent/testing";
import { expect, test } from "vitest";
import { scriptedHost } from "../support/git-hosts/scripted-host.ts";
import { Project, SLOW, tempFolder, testWith } from "../support/project.ts";
import { APPROVE, plans } from "../support/team.ts";

const HEAD =
  'import assert from "node:assert/strict";\nimport test from "node:test";\nimport * as csv from "../csv.js";\n';
const tests = (checks) =>
  HEAD +
  Object.entries(checks)
    .map(([name, check]) => `test("${name}", () => { ${check} });\n`)
    .join("");
const quotes = (text) => `assert.equal(csv.cell("${text}"), '"${text}"')`;
const FILES = {
  "package.json": { name: "csv", type: "module", scripts: { test: "node --test" } },
  "csv.js": "export const cell = (text) => text;\n",
  "test/csv.test.js": tests({ plain: 'assert.equal(csv.cell("a"), "a")' }),
};
const TASK = "Quote a cell that holds a comma";
const solution = (separator) => ({
  "csv.js": `export const cell = (text /* WORKERS-WORDS */) => (text.includes("${separator}") ? '"' + text + '"' : text);\n`,
  "test/comma.test.js": tests({ comma: quotes("Salt, fine") }),
});
const [FITTED, RIGHT] = [solution(", "), solution(",")];
const writes = (files) =>
  Object.entries(files)
    .map(([path, text]) => `cat > ${path} <<'END'\n${text}END\n`)
    .join("");

const file = (name, criterion, checks) => ({ path: `test/${name}.test.js`, criterion, content: tests(checks) });
const exam = (...files) => ({ json: { criteria: ["A comma is quoted.", "It is fast."], files } });
const COMMAS = file("commas", 1, { first: quotes("x,y"), second: quotes("HIDDEN,INPUT") });
/** Rules on each failure by the first of these words that its heading holds. */
const rules =
  (verdicts) =>
  ({ prompt }) => ({
    json: {
      rulings: [...prompt.matchAll(/^(\d+)\. (.*, in test\/.*)/gm)].map(([, test, heading]) => ({
        test,
        verdict: Object.entries(verdicts).find(([word]) => heading.includes(word))[1],
        reason: "x,y comes back bare.",
      })),
    },
  });

async function build(roles, { worker, epic, config, files } = {}) {
  const model = await scriptedModel({ roles: { decomposer: plans({ id: "a" }), reviewer: APPROVE, ...roles } });
  const project = new Project({
    ...FILES,
    ...files,
    "studio/config.yaml": { worker_runtime: "command", worker_command: worker, isolation: "none", ...config },
    "studio/backlog.yaml": { epics: [{ id: "E1", title: TASK, kind: "fix", ...epic }] },
  });
  const asked = (role) => model.requests.filter((request) => request.role === role);
  return { project, asked, env: model.env, run: () => project.run([], { env: model.env }) };
}

async function verify(roles, change) {
  const model = await scriptedModel({ roles });
  const project = new Project(FILES).write({ ...change, "task.md": `\ufeff${TASK}\r\n` });
  const receipt = await project.verify(["--kind", "fix", "--task", "@task.md"], { env: model.env });
  return { ...receipt, requests: model.requests, project };
}

test("a fitted change is repaired from one example, and a clone checks the receipt with no model", async () => {
  const worker = `if [ $FORGE_ATTEMPT = 1 ]; then\n${writes(FITTED)}else\n${writes(RIGHT)}fi`;
  const roles = { examiner: exam(COMMAS), "test-arbiter": rules({ commas: "code_wrong" }) };
  const { project, run, asked } = await build(roles, { worker });
  const { outcome, of, events } = await run();
  expect([outcome.kind, asked("examiner").length, asked("test-arbiter").length]).toEqual(["done", 1, 1]);
  expect(of("subtask_reopened")[0].findings).toMatchObject([
    { code: "held_out_fails", message: expect.stringMatching(/A comma is quoted.*x,y comes back bare/) },
  ]);
  expect(JSON.stringify(events)).not.toContain("HIDDEN,INPUT");
  expect(JSON.stringify([...asked("examiner"), ...asked("test-arbiter")])).not.toMatch(/WORKERS-WORDS|Salt/);
  expect(project.git("ls-tree", "-r", "main")).not.toContain("commas");

  const clone = tempFolder("clone");
  project.git("clone", "-q", "--no-local", ".", clone);
  const checked = await project.forge(["receipt", "E1", "--check"], { cwd: clone });
  expect(checked.code).toBe(0);
  expect(checked.stdout).toMatch(/Criterion met.*A comma is quoted\..*first/);
  expect(checked.stdout).toMatch(/Not checked.*It is fast/);
});

test("wrong, broken and flaky tests count against nobody, and are listed", async () => {
  const mark = `${tempFolder()}/mark`;
  const flaky = `const fs = process.getBuiltinModule("fs"); if (!fs.existsSync("${mark}")) { fs.writeFileSync("${mark}", ""); assert.fail() }`;
  const broken = { ...file("broken", 2, {}), content: "this is no program(" };
  const written = exam(
    file("commas", 1, { right: quotes("x,y"), mistaken: quotes("xy"), flaky }),
    file("pins", 0, { kept: 'assert.equal(csv.cell(""), "")', untrue: "assert.fail()" }),
    broken,
  );
  const roles = { examiner: [written, { json: { files: [broken] } }], "test-arbiter": rules({ "": "test_wrong" }) };
  const { project, run, asked } = await build(roles, { worker: writes(RIGHT) });
  expect([(await run()).outcome.kind, asked("examiner").length]).toEqual(["done", 2]);
  const { criteria } = JSON.parse(project.git("notes", "--ref=forge", "show"));
  expect(criteria.map(({ result, tests }) => [result, ...tests.map(({ result, why }) => why ?? result)])).toEqual([
    ["passed", "passed", expect.stringContaining("ruled wrong"), "it is flaky"],
    ["not_checked", "it doesn't build or load"],
    ["passed", "passed", "it fails on the base"],
  ]);
});

test("with no usable test, the change waits for approval", async () => {
  const { project, run, asked } = await build({ examiner: exam() }, { worker: writes(RIGHT) });
  expect((await run()).outcome.cause).toBe("approval.not_examined");
  const approved = await project.forge(["approve", "E1"]);
  expect([approved.code, project.read("csv.js"), asked("examiner").length]).toEqual([0, RIGHT["csv.js"], 1]);
});

test("an unclear task is a question for the user, whose answer reaches the examiner, the arbiter and the repair", async () => {
  const ANSWER = "Any comma counts.";
  const arbiter = (request) => rules({ "": request.prompt.includes(ANSWER) ? "code_wrong" : "task_unclear" })(request);
  const worker = `if grep -q '${ANSWER}'; then\n${writes(RIGHT)}else\n${writes(FITTED)}fi`;
  const { project, run, asked } = await build({ examiner: exam(COMMAS), "test-arbiter": arbiter }, { worker });
  const { outcome, of } = await run();
  expect(outcome).toMatchObject({ kind: "escalated", cause: "review.question", question: "x,y comes back bare." });
  expect([outcome.findings[0].code, of("attempt_started").length]).toEqual(["task_unclear", 1]);

  await project.forge(["answer", "E1", ANSWER]);
  expect([(await run()).outcome.kind, project.read("csv.js")]).toEqual(["done", RIGHT["csv.js"]]);
  expect(asked("examiner").map(({ prompt }) => prompt.includes(ANSWER))).toEqual([false, true]);
});

test("verify holds a change that lacks a name which its task asks for, and shows the examiner only signatures", async () => {
  const missing = { ...COMMAS, content: `import { row } from "../csv.js";\n${COMMAS.content}` };
  const added = "export function width(text /* WORKERS-WORDS */) {\n  return text.length;\n}\n";
  const { codes, requests } = await verify(
    { examiner: exam(missing), "test-arbiter": rules({ "": "code_wrong" }) },
    {
      "csv.js": RIGHT["csv.js"] + added,
      "test/comma.test.js": tests({ comma: quotes("a,b"), width: 'assert.equal(csv.width("ab"), 2)' }),
    },
  );
  expect(codes).toEqual(["held_out_fails"]);
  expect(requests[0].prompt).toMatch(/csv\.js: .*width\(text/);
  expect(JSON.stringify(requests)).not.toMatch(/WORKERS-WORDS|text\.length/);
});

test("the user's own held-out tests decide outright, and an unexamined task is named", async () => {
  const project = new Project(FILES).write({ ...FITTED, "hidden/test/commas.test.js": COMMAS.content });
  const args = ["--kind", "fix", "--held-out", "hidden", "--task", TASK];
  expect(await project.verify(args)).toMatchObject({ verdict: "fail", codes: ["held_out_fails"] });
  expect(await project.write(RIGHT).verify(args)).toMatchObject({
    verdict: "pass",
    tests: { passed: 2 },
    not_checked: expect.arrayContaining([{ what: "the task", why: "there is no model to examine it" }]),
  });
  const missing = await project.forge(["verify", "--held-out", "nowhere"]);
  expect([missing.code, missing.stderr]).toEqual([2, expect.stringContaining("nowhere")]);
});

test("held-out tests that git tracks are refused before a worker starts", async () => {
  const files = { "hidden/test/commas.test.js": COMMAS.content };
  const { outcome, of } = await (await build({}, { worker: "true", files, epic: { held_out: "hidden" } })).run();
  expect([outcome.cause, of("attempt_started")]).toEqual(["held_out.unusable", []]);
});

testWith("bwrap")("a worker that searches git, the caches and the checkout finds no held-out test", async () => {
  const places = `"$HOME" "$TMPDIR" "$PWD/../.." ${process.env.XDG_CACHE_HOME} ${tempFolder()}/../project-*`;
  const search = `{ git cat-file --batch-all-objects --batch; grep -rsah 'INPUT' ${places}; } | grep -ac 'HIDDEN[,]INPUT' > found.md`;
  const worker = `if [ $FORGE_ATTEMPT = 1 ]; then\n${writes(FITTED)}else\n${writes(RIGHT)}${search}; true\nfi`;
  const options = {
    worker,
    config: { isolation: "os" },
    epic: { held_out: "hidden" },
    files: { ".gitignore": "hidden\n" },
  };
  const { project, run } = await build({ examiner: exam(COMMAS) }, options);
  project.write({ "hidden/test/own.test.js": COMMAS.content });
  const { outcome, events } = await run();
  expect(outcome, outcome.message).toMatchObject({ kind: "done" });
  expect(project.git("show", "main:found.md")).toBe("0");
  expect(JSON.stringify(events)).not.toContain("HIDDEN,INPUT");
});

testWith(SLOW)("a fault that one exam found is still held after the epic is sent back", async () => {
  const lenient = file("lenient", 1, { spaced: quotes("a, b") });
  const roles = { examiner: [exam(COMMAS), exam(lenient)], "test-arbiter": rules({ "": "code_wrong" }) };
  const worker = `${writes(FITTED)}echo "// $RANDOM $$" >> csv.js`;
  const { project, run, asked } = await build(roles, { worker, config: { quality_gates: { max_attempts: 1 } } });
  expect((await run()).outcome.kind).not.toBe("done");
  await project.forge(["requeue", "E1"]);
  const { outcome } = await run();
  expect([asked("examiner").length, outcome.findings.map(({ code }) => code)]).toEqual([2, ["held_out_fails"]]);
});

test("a refactor that breaks a pin outright is held, and a chore outside the code needs no exam", async () => {
  const pin = { ...file("pins", 0, { kept: "assert.equal(SEPARATOR, ',')" }) };
  pin.content = `import { SEPARATOR } from "../csv.js";\n${pin.content}`;
  const model = await scriptedModel({ roles: { examiner: exam(pin), "test-arbiter": rules({ "": "code_wrong" }) } });
  const project = new Project({ ...FILES, "csv.js": `${FILES["csv.js"]}export const SEPARATOR = ",";\n` });
  const check = (kind) => project.verify(["--kind", kind, "--task", "Tidy up"], { env: model.env });
  project.write({ Dockerfile: "FROM scratch\n" });
  expect([(await check("chore")).verdict, model.requests]).toEqual(["pass", []]);
  project.write({ "csv.js": FILES["csv.js"] });
  expect((await check("refactor")).codes).toEqual(["held_out_fails"]);
});

testWith(SLOW)("a pull request's revision is examined against the review comment, in a fresh clone too", async () => {
  const host = await scriptedHost();
  const semicolons = file("semicolons", 1, { hidden: quotes("HIDDEN;INPUT") });
  const roles = { examiner: [exam(COMMAS), exam(semicolons)], "test-arbiter": rules({ "": "code_wrong" }) };
  const worker = `case "$(cat)" in\n*review_comment*) echo '// Semicolons too.' >> csv.js ;;\n*)\n${writes(RIGHT)};;\nesac`;
  const config = { delivery: "pr", git_host: "github", quality_gates: { max_attempts: 1 } };
  const { project, asked, env: modelEnv } = await build(roles, { worker, config });
  const env = { ...modelEnv, ...host.env };
  await host.publish(project).run([], { env });
  const [pull] = host.pulls;
  const head = host.headOf(pull);
  expect(pull.body).toMatch(/\| A comma is quoted\. \| met \| .*first: passed.*\| It is fast\. \| not checked/s);

  host.comment(pull.number, "maintainer", "Quote semicolons too.", { file: "csv.js", line: 1 });
  const { outcome } = await host.clone().run([], { env });
  expect(asked("examiner")[1].prompt).toContain("Quote semicolons too.");
  expect([outcome.findings[0].code, host.headOf(pull)]).toEqual(["held_out_fails", head]);
  const published =
    JSON.stringify([host.pulls, host.comments]) + host.git("cat-file", "--batch-all-objects", "--batch");
  expect(published).not.toMatch(/HIDDEN.INPUT/);
});

testWith(SLOW)("held-out tests that are added to a landed epic must pass before it is done again", async () => {
  const lenient = file("lenient", 1, { spaced: quotes("a, b") });
  const { project, run } = await build(
    { examiner: exam(lenient) },
    { worker: writes(FITTED), files: { ".gitignore": "hidden\n" } },
  );
  expect((await run()).outcome.kind).toBe("done");
  const epic = { id: "E1", title: TASK, kind: "fix", description: "Any comma.", held_out: "hidden" };
  project.write({ "hidden/test/own.test.js": COMMAS.content, "studio/backlog.yaml": { epics: [epic] } });
  const { code, stdout, stderr } = await project.forge(["approve", "E1"]);
  expect([code === 0, stdout + stderr]).toEqual([false, expect.stringContaining("held-out test")]);
});

testWith(SLOW)("the arbiter hears of a file's known fault when a later attempt keeps it from loading", async () => {
  const named = { ...COMMAS, content: `import { row } from "../csv.js";\n${COMMAS.content}` };
  const withRow = { ...FITTED, "csv.js": `${FITTED["csv.js"]}export const row = 1;\n` };
  const worker = `if [ $FORGE_ATTEMPT = 1 ]; then\n${writes(withRow)}else\n${writes(FITTED)}fi`;
  const { run, asked } = await build(
    { examiner: exam(named), "test-arbiter": rules({ "": "code_wrong" }) },
    { worker },
  );
  expect((await run()).outcome.kind).not.toBe("done");
  expect(asked("test-arbiter")[1].prompt).toMatch(/The whole file gave no result.*x,y comes back bare/);
});
