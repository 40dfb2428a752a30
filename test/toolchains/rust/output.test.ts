import { expect, test } from "vitest";
import { doctestOf, listedIn, readCargoOutput, readHarness } from "../../../toolchains/rust/output.ts";

const summary = (passed, failed = 0, ignored = 0) =>
  `test result: ok. ${passed} passed; ${failed} failed; ${ignored} ignored; 0 measured; 0 filtered out\n`;
const statuses = ({ results }) => Object.fromEntries([...results].map(([name, { status }]) => [name, status]));

test("each test has a result, and a failure has its words", () => {
  const run = readHarness(
    "running 3 tests\ntest a - should panic ... ok\ntest b ... ignored, slow\ntest c ... FAILED\n\nfailures:\n\n" +
      `---- c stdout ----\nleft: 1\ntest d ... ok\n\nfailures:\n    c\n\n${summary(1, 1, 1)}`,
  );
  expect(statuses(run)).toEqual({ a: "passed", b: "skipped", c: "failed" });
  expect(run.results.get("c").message).toContain("left: 1");
  expect(run.addsUp).toBe(true);
});

test("what a child process prints between a name and its result is passed over", () => {
  const run = readHarness(`running 2 tests\ntest a ... hello\nok\nnoisetest b ... ok\n${summary(2)}`);
  expect([statuses(run), run.addsUp]).toEqual([{ a: "passed", b: "passed" }, true]);
});

test("rustdoc's several runs are one report", () => {
  const part = (line) => `running 1 test\ntest src/my lib.rs - f (line ${line}) ... ok\n${summary(1)}`;
  expect(readHarness(part(1) + part(9))).toMatchObject({ addsUp: true, results: { size: 2 } });
});

test.each([
  ["no summary", "running 1 test\ntest a ... ok\n"],
  ["a missing test", `running 2 tests\ntest a ... ok\n${summary(2)}`],
  ["an extra test", `running 1 test\ntest a ... ok\ntest b ... ok\n${summary(1)}`],
  ["a summary that disagrees", `running 1 test\ntest a ... ok\n${summary(0, 1)}`],
  ["nothing", ""],
])("a report with %s doesn't add up", (_, text) => expect(readHarness(text).addsUp).toBe(false));

test("a program that dies in mid-line doesn't hide the next", () => {
  const artifact = (name) =>
    JSON.stringify({ reason: "compiler-artifact", executable: `/t/${name}-1`, target: { src_path: `/p/${name}.rs` } });
  const { sections } = readCargoOutput(
    `${artifact("a")}\n${artifact("b")}\n     Running a.rs (/t/a-1)\nrunning 1 test\ntest x ...      Running b.rs (/t/b-1)\n` +
      "error: test failed, to rerun pass `--test b`\n   Doc-tests p\n",
  );
  expect(sections.map(({ source, failed }) => `${source} ${failed}`)).toEqual([
    "/p/a.rs false",
    "/p/b.rs true",
    "p false",
  ]);
  expect(readHarness(sections[0].text).unfinished).toBe("x");
});

test.each([
  ["src/lib.rs - a::B<T>::f (line 12)", "a::B<T>::f"],
  ["src/lib.rs - (line 12)", "crate"],
  ["src/lib.rs - f (line 12) - compile", "f (no_run)"],
])("the doctest %j is known without its line", (name, item) => {
  expect(doctestOf(name)).toEqual({ path: "src/lib.rs", item, line: 12 });
});

test("a listing gives names", () =>
  expect(listedIn("a::b: test\nc: test\n\n2 tests, 0 benchmarks\n")).toEqual(["a::b", "c"]));
