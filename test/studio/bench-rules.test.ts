import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { Repository } from "forge-agent";
import { expect, test } from "vitest";
import { z } from "zod";
import { findAnswerPaths, findExercises } from "../../dist/studio/bench/exercises/find.js";
import {
  describeFailure,
  describeSetupFailure,
  hasNoTests,
  requiredTestIds,
} from "../../dist/studio/bench/exercises/judge.js";
import { summarize } from "../../dist/studio/bench/exercises/report.js";
import { unskip } from "../../dist/studio/bench/exercises/unskip.js";
import { openResultsFile } from "../../dist/studio/bench/results-file.js";
import { readInstances } from "../../dist/studio/bench/swe/instances.js";
import { createPatch } from "../../dist/studio/bench/swe/patch.js";
import { Project, tempFolder } from "../support/project.js";

const saved = (text) => {
  const file = join(tempFolder(), "rows.jsonl");
  writeFileSync(file, text);
  return file;
};

test.each([
  [
    "a.spec.js",
    "test('é 😀 xtest(', f);\r\nxtest('b', f); xit.each([1])('c', f);\n",
    "test('é 😀 xtest(', f);\r\ntest('b', f); it.each([1])('c', f);\n",
  ],
  ["a.spec.js", "xdescribe('a', () => { test.skip('slow', f) })", "describe('a', () => { test.skip('slow', f) })"],
  ["a.test.mjs", "test.skip('a', f); list.skip(1);", "test('a', f); list.skip(1);"],
  [
    "a.rs",
    '#[test]\n#[ignore]\nfn a() {}\n#[ignore = "x"] #[cfg(ignore)]\nfn b() {} // #[ignore]',
    "#[test]\n\nfn a() {}\n #[cfg(ignore)]\nfn b() {} // #[ignore]",
  ],
  [
    "ATest.java",
    'class A { @Disabled("x") @Test void a() {} @org.junit.Ignore void b() {} @DisabledOnOs(X) void c() {} }',
    "class A {  @Test void a() {}  void b() {} @DisabledOnOs(X) void c() {} }",
  ],
  [
    "a_test.py",
    '@unittest.skip("x")\ndef a(): pass\n@pytest.mark.skip\n@skipIf(x, "y")\ndef b(): pass\n',
    '\ndef a(): pass\n\n@skipIf(x, "y")\ndef b(): pass\n',
  ],
  [
    "a_test.go",
    "package a\nfunc TestA(t *T) {\nt.Skip()\nif short {\nt.Skip()\n}\n}\n",
    "package a\nfunc TestA(t *T) {\n\nif short {\nt.Skip()\n}\n}\n",
  ],
  [
    "a_test.cpp",
    '#include "a.h"\n#if defined(EXERCISM_RUN_ALL_TESTS)\n#endif\n',
    '#define EXERCISM_RUN_ALL_TESTS 1\n#include "a.h"\n#if defined(EXERCISM_RUN_ALL_TESTS)\n#endif\n',
  ],
  ["a_test.cpp", "// EXERCISM_RUN_ALL_TESTS\n", "// EXERCISM_RUN_ALL_TESTS\n"],
  ["cases.json", '"xtest("', '"xtest("'],
])("skipped tests are turned on in %s (%#)", (path, shipped, expected) => {
  expect(unskip(path, shipped)).toBe(expected);
});

const ran = (statuses, more = {}) => [
  {
    state: "ran",
    exitCode: 0,
    output: "",
    tests: Object.entries(statuses).map(([id, status]) => ({ id, status })),
    ...more,
  },
];

test.each([
  [ran({ a: "passed", b: "passed", optional: "skipped" }), undefined],
  [ran({ a: "passed", b: "failed" }), "1 of 2 tests failed, starting with b"],
  [ran({ a: "passed", b: "skipped" }), "b did not run"],
  [ran({ a: "passed" }), "b did not run"],
  [ran({ a: "passed", b: "passed" }, { exitCode: 1 }), "the test runner exited with an error"],
  [ran({}, { state: "build_failed", output: "no" }), "build failed: no"],
])("a solution passes only where every test of the stub's run does (%#)", (runs, reason) => {
  expect(describeFailure(runs, ran({ a: "failed", b: "failed", optional: "skipped" }))).toBe(reason);
});

test("a stub that doesn't build is no obstacle, and a solution to it must still run a test", () => {
  const stub = ran({}, { state: "build_failed" });
  expect([describeSetupFailure(stub), describeFailure(ran({}), stub)]).toEqual([undefined, "no test ran"]);
  expect(describeSetupFailure(ran({}, { state: "setup_failed", output: "no Boost" }))).toContain("no Boost");
  expect([hasNoTests(stub), hasNoTests(ran({ a: "skipped" }))]).toEqual([false, true]);
});

test("errors are outside the pass rate, and an unknown cost is not zero", () => {
  const row = (language, status, said, usd) => ({ language, status, said, usd, caught: 0, seconds: 2 });
  const { languages, total } = summarize([
    row("go", "passed", "done", 1),
    row("go", "failed", "blocked", 2),
    row("go", "error", undefined, null),
    row("rust", "failed", "done", null),
  ]);
  expect(languages.go).toMatchObject({ pass_rate: 0.5, false_claims: 0, errors: 1, usd: 3, seconds: 4 });
  expect(total).toMatchObject({ measured: 3, false_claims: 1, usd: null });
});

test("exercises are found in six languages, and a path that leads out is refused", async () => {
  const stubs = { cpp: "a.h", go: "a.go", java: "src/A.java", javascript: "a.js", python: "a.py", rust: "src/lib.rs" };
  const project = new Project();
  const write = (language, solution) =>
    project.write({
      [`${language}/exercises/practice/a/.meta/config.json`]: `\uFEFF${JSON.stringify({ files: { solution, test: ["t"] } })}`,
      [`${language}/exercises/practice/a/.docs/instructions.md`]: "Do\r\nit",
    });
  for (const [language, stub] of Object.entries(stubs)) write(language, ["Cargo.toml", stub]);
  const found = await findExercises(project.root);
  expect(found.map(({ id, instructions }) => [id, instructions])).toEqual(
    Object.keys(stubs).map((name) => [`${name}/a`, "Do\nit"]),
  );
  write("go", ["../a.go"]);
  await expect(findExercises(project.root)).rejects.toThrow("points outside the exercise");
  await expect(findExercises(join(project.root, "absent"))).rejects.toThrow("holds no exercise");
});

test("a row that a crash cut short is dropped, and a file of anything else is left alone", async () => {
  const Row = z.object({ id: z.string() });
  for (const text of ['{"id":"é"}\n{"id":"b', '{"id":"é"}']) {
    const file = saved(text);
    await (await openResultsFile(file, Row)).add({ id: "c" });
    expect(readFileSync(file, "utf8")).toBe('{"id":"é"}\n{"id":"c"}\n');
  }
  const notes = saved("my notes");
  await expect(openResultsFile(notes, Row)).rejects.toThrow("rows.jsonl:1 is not JSON");
  expect(readFileSync(notes, "utf8")).toBe("my notes");
});

test("rows that are asked for as a list are one, also where the file held lines", async () => {
  const file = saved('{"id":"a","note":"mine"}\n');
  await (await openResultsFile(file, z.object({ id: z.string() }), true)).add({ id: "b" });
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual([{ id: "a", note: "mine" }, { id: "b" }]);
});

test("a patch survives JSON, whatever the encoding and line endings of its files", async () => {
  const project = new Project({ "old.txt": Buffer.from("caf\xe9\n", "latin1"), "dos.txt": "a\r\nb" });
  const base = project.git("rev-parse", "HEAD");
  for (const files of [{ "dos.txt": "é\r\nb" }, { "old.txt": Buffer.from("th\xe9\n", "latin1") }]) {
    const work = project.commit(files);
    const patch = JSON.parse(JSON.stringify(await createPatch(await Repository.open(project.root), base, work)));
    project.git("reset", "--hard", base);
    project.git("apply", "--index", saved(patch));
    expect(project.git("write-tree")).toBe(project.git("rev-parse", `${work}^{tree}`));
  }
});

test("the answers are the exercises in every language, and their history", async () => {
  const files = { ".meta/config.json": { files: { solution: ["a.py"], test: ["t"] } }, ".docs/instructions.md": "Do" };
  const project = new Project({ "go/exercises/practice/a/a.go": "", "mine/worker.sh": "" });
  for (const [path, content] of Object.entries(files))
    project.write({ [`python/exercises/practice/a/${path}`]: content });
  const answers = await findAnswerPaths(await findExercises(join(project.root, "python/exercises/practice/a")));
  expect(answers.map((path) => relative(project.root, path)).sort()).toEqual([
    ".git",
    "go/exercises/practice",
    "python/exercises/practice",
  ]);
});

test("instances are read in the forms in which people save them, without their answers", async () => {
  const instance = { instance_id: "a__b-1", repo: "a/b", base_commit: "abcdef1", problem_statement: "Broken" };
  const full = { ...instance, patch: "gold", test_patch: "gold", hints_text: "gold", FAIL_TO_PASS: "[]" };
  const line = JSON.stringify(full);
  const second = { ...instance, instance_id: "a__b-2" };
  const both = [full, { ...full, ...second }];
  const pretty = (data) => JSON.stringify(data, null, 2);
  const forms = [
    `\uFEFF${both.map((one) => JSON.stringify(one)).join("\r\n\r\n")}\r\n`,
    JSON.stringify(both),
    pretty(both),
    both.map(pretty).join("\n"),
    pretty(Object.fromEntries(both.map(({ instance_id, ...rest }) => [instance_id, rest]))),
    JSON.stringify({ features: [], rows: both.map((row, row_idx) => ({ row_idx, row })), partial: false }),
  ];
  for (const text of forms) expect(await readInstances(saved(text))).toEqual([instance, second]);
  await expect(readInstances(saved(Buffer.from(line, "utf16le")))).rejects.toThrow("not UTF-8");
  await expect(readInstances(saved(`${line}\n${line.slice(0, 30)}`))).rejects.toThrow(":2 is not JSON");
  await expect(readInstances(saved(`${line}\n${line}`))).rejects.toThrow("a__b-1 twice");
  const stray = JSON.stringify({ ...instance, repo: "a/.." });
  await expect(readInstances(saved(`${line}\n${stray}`))).rejects.toThrow(":2: repo is not OWNER/NAME");
});

test("the loop must pass the stub's tests, but for an id that would also match an optional one", () => {
  expect(requiredTestIds(ran({ one: "failed", two: "passed", big: "failed", "big and slow": "skipped" }))).toEqual([
    "one",
    "two",
  ]);
});
