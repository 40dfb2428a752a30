import { scriptedModel } from "forge-agent/testing";
import { expect, test } from "vitest";
import { Project, testWith } from "../support/project.ts";
import { APPROVE, plans } from "../support/team.ts";

const HEAD =
  'import assert from "node:assert/strict";\nimport test from "node:test";\nimport * as shop from "../shop.js";\n';
const NODE = {
  "package.json": { name: "shop", type: "module", scripts: { test: "node --test" } },
  "shop.js": 'export const refusal = (item) => "no " + item;\nexport const legacyPrice = (cents) => cents / 100;\n',
  "test/shop.test.js": `${HEAD}
test("refusal", () => assert.equal(shop.refusal("tea"), "no tea"));
test("dollars", () => assert.equal(shop.legacyPrice(250), 2.5));
`,
};
const REWORD = `sed -i 's/"no "/"sorry, no "/' shop.js`;
const TASK = "Make the refusal start with an apology";
const allows = (quote) => (request) => ({
  json: {
    rulings: [...request.prompt.matchAll(/^(\d+)\. Must/gm)].map(([, test]) => ({ test, required: true, quote })),
  },
});

const heldOut = (criterion, check) => ({
  path: `test/held-out-${criterion}.test.js`,
  criterion,
  content: `${HEAD}test("held out", () => ${check});\n`,
});
const NODE_EXAM = [heldOut(1, 'assert.match(shop.refusal("jam"), /^sorry/)')];
const PINS = [heldOut(0, 'assert.match(shop.refusal("jam"), /jam/)')];
const goExam = (call) => [
  {
    path: "held_out_test.go",
    criterion: 1,
    content: goFiles("", goTest("HeldOut", call, 'got != "sorry"'))["shop_test.go"],
  },
];

async function build({
  files = NODE,
  worker,
  title = TASK,
  judge = allows("start with an apology"),
  kind = "feature",
  exam = "go.mod" in files ? goExam("Refusal()") : NODE_EXAM,
}) {
  const model = await scriptedModel({
    roles: {
      decomposer: plans({ id: "a" }),
      reviewer: APPROVE,
      "test-judge": judge,
      examiner: { json: { files: exam } },
    },
  });
  const project = new Project({
    ...files,
    "studio/config.yaml": { worker_runtime: "command", worker_command: worker, isolation: "none" },
    "studio/backlog.yaml": { epics: [{ id: "E1", title, kind, acceptance: ["It is done."] }] },
  });
  const ran = await project.run([], { env: model.env });
  const asked = model.requests.filter(({ role }) => role === "test-judge");
  return { ...ran, project, asked, attempts: ran.of("attempt_started").length };
}

test("a rewritten test that the task requires lands at once, and the receipt checks with no model", async () => {
  const { outcome, attempts, asked, project } = await build({
    worker: `${REWORD}; sed -i 's/"no tea"));/"sorry, no tea")); \\/\\/ WORKERS-WORDS/' test/shop.test.js`,
  });
  expect([outcome.kind, attempts, asked.length]).toEqual(["done", 1, 1]);
  expect(asked[0].prompt).toContain('"no tea"');
  expect(JSON.stringify(asked[0].body)).not.toMatch(/WORKERS-WORDS|sorry/);
  const checked = await project.forge(["receipt", "E1", "--check"]);
  expect(checked.code).toBe(0);
  expect(checked.stdout).toMatch(/Required by the task.*"start with an apology"/);
});

test("a rewritten test may get a new name and new words, beside a new test that is more like it", async () => {
  const added = [
    'test("is polite", () => { const said = shop.refusal("oat milk"); assert.ok(said.startsWith("sorry")); });',
    'test("refusal names it", () => assert.equal(shop.refusal("tea").slice(-6), "no tea"));',
  ];
  const { outcome } = await build({
    worker: `${REWORD}; sed -i '/"refusal"/d' test/shop.test.js; echo '${added.join("\n")}' >> test/shop.test.js`,
  });
  expect(outcome.kind).toBe("done");
});

const REWRITES = `${REWORD}; sed -i 's/"no tea"/"sorry, no tea"/' test/shop.test.js`;
test.each([
  ["the judge says no", { worker: REWRITES, judge: { json: { rulings: [{ test: 1, required: false }] } } }],
  ["the quote is not in the task", { worker: REWRITES, judge: allows("update the tests as needed") }],
  ["the quote is one word", { worker: REWRITES, judge: allows("the") }],
  [
    "the test was only weakened",
    {
      kind: "chore",
      worker: `${REWORD}; sed -i 's/assert.equal(shop.refusal("tea"), "no tea")/assert.match(shop.refusal("tea"), \\/tea\\/)/' test/shop.test.js`,
    },
  ],
  [
    "the test was dropped, and its subject is still there",
    { kind: "chore", worker: `${REWORD}; sed -i '/"refusal"/d' test/shop.test.js` },
  ],
  [
    "the test was skipped",
    { kind: "chore", worker: `${REWORD}; sed -i 's/test("refusal"/test.skip("refusal"/' test/shop.test.js` },
  ],
])("where %s, the worker hears it once, and a person decides", async (_, options) => {
  const { outcome, attempts, of, asked } = await build(options);
  expect([outcome.kind, outcome.cause, attempts]).toEqual(["escalated", "review.needs_person", 2]);
  expect(asked.length).toBeLessThanOrEqual(1);
  const [first, second] = of("attempt_finished");
  expect(of("attempt_started")[1].attempt.from).toBe(first.result.commit);
  expect(second.verdict).toBe("review");
});

test("a rewritten test needs a person if no held-out test shows the new behaviour", async () => {
  const { outcome, attempts } = await build({ worker: REWRITES, exam: PINS });
  expect([outcome.kind, attempts]).toEqual(["escalated", 1]);
  expect(outcome.message).toContain("no held-out test checked the new behaviour");
});

test("a worker that then puts the old test back, and fails it, is not tried a third time", async () => {
  const restores = `sed -i 's/"sorry, no tea"/"no tea"/' test/shop.test.js`;
  const { outcome, attempts, project } = await build({
    worker: `if [ $FORGE_ATTEMPT = 1 ]; then ${REWRITES}; else ${restores}; fi`,
    judge: { json: { rulings: [{ test: 1, required: false }] } },
  });
  expect([outcome.cause, attempts]).toEqual(["review.needs_person", 2]);
  expect(project.git("show", "forge/E1:test/shop.test.js")).toContain("sorry, no tea");
});

test("the person who decides hears why the judge said no", async () => {
  const judge = { json: { rulings: [{ test: 1, required: false, why: "It names no wording." }] } };
  expect((await build({ worker: REWRITES, judge })).outcome.message).toContain("It names no wording.");
});

test("a test goes with its subject", async () => {
  const { outcome, asked } = await build({
    title: "Remove the function legacyPrice",
    kind: "chore",
    judge: allows("Remove the function legacyPrice"),
    exam: PINS,
    worker: "sed -i /legacyPrice/d shop.js test/shop.test.js",
  });
  expect(outcome.kind).toBe("done");
  expect(asked[0].prompt).toMatch(/Must the test .*dollars.* be removed\?/);
});

test("the judge is asked about each line that a test lost, and a ruling covers no others", async () => {
  const checks = '  assert.equal(shop.refusal("tea"), "no tea");\n  assert.equal(shop.legacyPrice(250), 2.5);\n';
  const files = { ...NODE, "test/shop.test.js": `${HEAD}\ntest("shop", () => {\n${checks}});\n` };
  const { outcome, asked } = await build({
    files,
    worker: `${REWRITES}; if [ $FORGE_ATTEMPT = 2 ]; then sed -i 's/100/10/' shop.js; sed -i /legacyPrice/d test/shop.test.js; else echo '// TODO: implement the rest' > .env; fi; [ $FORGE_ATTEMPT = 1 ] || rm .env`,
    judge: (request) =>
      /Must.*legacyPrice/s.test(request.prompt)
        ? { json: { rulings: [{ test: 1, required: false }] } }
        : allows("start with an apology")(request),
  });
  expect([outcome.kind, outcome.findings[0].code, asked.length]).toEqual(["escalated", "test_changed", 2]);
});

test.each([
  ["anything", "s/equal(\\(.*250)\\), 2.5)/ok(\\1)/"],
  ["another sign", "s/, 2.5)/, -2.5)/"],
])("a rename is no licence to expect %s", async (_, edit) => {
  const { outcome } = await build({
    title: "Rename legacyPrice to dollars",
    kind: "refactor",
    judge: allows("Rename legacyPrice to dollars"),
    files: { ...NODE, "test/shop.test.js": NODE["test/shop.test.js"].replace('"dollars"', '"price"') },
    worker: `sed -i 's/legacyPrice/dollars/; s/100/-100/; ${edit}' shop.js test/shop.test.js`,
  });
  expect([outcome.kind, outcome.findings[0].code]).toEqual(["escalated", "test_changed"]);
});

test("a ruling on one test waives no other", async () => {
  const { outcome } = await build({
    worker: `${REWRITES}; sed -i 's/100/10/' shop.js; sed -i 's/2\\.5/25/' test/shop.test.js`,
    judge: ({ prompt }) => {
      const test = prompt.match(/^(\d+)\. Must the test .*refusal/m)[1];
      return { json: { rulings: [{ test, required: true, quote: "start with an apology" }] } };
    },
  });
  expect(outcome.findings.map(({ test }) => test)).toEqual([expect.stringContaining("dollars")]);
});

const goTest = (name, call, want) =>
  `func Test${name}(t *testing.T) {\n\tif got := ${call}; ${want} {\n\t\tt.Fatal(got)\n\t}\n}\n`;
const goFiles = (code, ...tests) => ({
  "shop.go": `package shop\n\n${code}\n`,
  "shop_test.go": `package shop\n\nimport "testing"\n\n${tests.join("\n")}`,
});
const writes = (files) =>
  Object.entries(files)
    .map(([path, text]) => `cat > ${path} <<'END'\n${text}END\n`)
    .join("");
const ONE = goTest("One", "One()", "got != 1");
const GO = {
  "go.mod": "module shop\n\ngo 1.21\n",
  ...goFiles(
    'func Refusal() string { return "no" }\n\nfunc One() int { return 1 }',
    goTest("Refusal", "Refusal()", 'got != "no"'),
    ONE,
  ),
};

testWith("go")(
  "where a new signature keeps the old tests from compiling, only the rewritten one is asked about",
  async () => {
    const code =
      'func Refusal(polite bool) string {\n\tif polite {\n\t\treturn "sorry"\n\t}\n\treturn "no"\n}\n\nfunc One() int { return 1 }';
    const worker = writes(goFiles(code, goTest("Refusal", "Refusal(true)", 'got != "sorry"'), ONE));
    const { outcome, asked } = await build({ files: GO, worker, exam: goExam("Refusal(true)") });
    expect(outcome.kind).toBe("done");
    expect(asked[0].prompt.match(/^\d+\. Must.*/gm)).toEqual([expect.stringContaining("TestRefusal")]);
  },
);

testWith("go")("a weakened test can't hide behind a new one that doesn't compile on the base", async () => {
  const code =
    'func Refusal() string { return "sorry" }\n\nfunc One() int { return 1 }\n\nfunc Two() int { return One() * 2 }';
  const change = (want) =>
    writes(goFiles(code, goTest("Refusal", "Refusal()", want), ONE, goTest("Two", "Two()", "got != 2")));
  expect((await build({ files: GO, worker: change('got == ""') })).outcome.kind).toBe("escalated");
  expect((await build({ files: GO, worker: change('got != "sorry"') })).outcome.kind).toBe("done");
});
