import { describe, expect, test } from "vitest";
import { judgeOriginalTests } from "../../dist/quality/proof/original-tests.js";
import { examination, LOAD_FAILURE, run, unfinished } from "./runs.ts";

const [ONE, TWO] = ["a.test > one", "a.test > two"];
const both = (one, two = "passed") => run({ [ONE]: one, [TWO]: two });
const green = both("passed");

/** By default the code and its test file are edited, both sides are green, and so are the new tests on the old code. */
const examined = (given) => examination({ base: green, head: green, onBase: green, ...given });
const findingsOf = async (given) => (await judgeOriginalTests(examined(given))).findings;
const judged = async (given) => (await findingsOf(given)).map(({ code, test, file }) => `${code} ${test ?? file}`);

describe("the old tests on the new code", () => {
  test("are not run where the change leaves the tests alone, or changes only tests", async () => {
    for (const changed of [["a.code"], ["a.test"]]) {
      const one = examined({ changed });
      expect([(await judgeOriginalTests(one)).findings, one.asked]).toEqual([[], []]);
    }
  });

  test("raise nothing where they pass", async () => {
    expect(await judged({ originals: green })).toEqual([]);
  });

  test.each(["failed", "skipped"])("show a changed test where one is now %s", async (status) => {
    expect(await findingsOf({ originals: both(status) })).toMatchObject([
      { code: "test_changed", severity: "review", test: ONE, file: "a.test" },
    ]);
  });

  test("show a changed test where one no longer runs", async () => {
    expect(await judged({ originals: run({ [TWO]: "passed" }) })).toEqual([`test_changed ${ONE}`]);
  });

  test("get a second try", async () => {
    expect(await judged({ originals: [both("failed"), green] })).toEqual([]);
  });

  test("need not pass where they didn't before", async () => {
    const old = both("failed", "skipped");
    expect(await judged({ base: old, head: old, originals: old })).toEqual([]);
  });

  test("must pass where the head claims to have fixed them", async () => {
    const { findings, failing } = await judgeOriginalTests(
      examined({ base: both("failed"), originals: both("failed") }),
    );
    expect([findings.map(({ code }) => code), [...failing]]).toEqual([["test_changed"], [ONE]]);
  });

  test("must pass where their file didn't load before", async () => {
    const base = run({ "a.test": LOAD_FAILURE });
    expect(await judged({ base, originals: both("failed") })).toEqual([`test_changed ${ONE}`]);
  });

  test("don't repeat a regression", async () => {
    expect(await judged({ head: both("failed"), originals: both("failed") })).toEqual([]);
  });

  test("give one finding for a file that no longer loads, or a project that no longer builds", async () => {
    expect(await judged({ originals: run({ "a.test": LOAD_FAILURE }) })).toEqual(["test_changed a.test"]);
    expect(await judged({ originals: unfinished("build_failed") })).toEqual(["test_changed a.test"]);
  });

  test("are found under their new ids in a module that was renamed", async () => {
    const moved = (status) => run({ "b.test > one": status, [TWO]: "passed" });
    const given = { head: moved("passed"), successors: { [ONE]: "b.test > one" } };
    expect(await judged({ ...given, originals: moved("passed") })).toEqual([]);
    expect(await judged({ ...given, originals: moved("failed") })).toEqual(["test_changed b.test > one"]);
  });

  test("include the examples in a document that the baseline shows to hold tests", async () => {
    const example = (status) => run({ "guide.md > sum": status });
    const given = { changed: ["a.code", "guide.md"], base: example("passed"), head: example("passed") };
    expect(await judged({ ...given, originals: example("failed") })).toEqual(["test_changed guide.md > sum"]);
  });

  test("include a script that the test command runs beside the runner, but not a coverage floor", async () => {
    const given = { changed: ["a.code", "smoke.test"], originals: { ...green, exitCode: 1 } };
    expect(await judged({ ...given, commands: { test: "runner && sh smoke.test" } })).toEqual([
      "test_changed smoke.test",
    ]);
    expect(await judged({ ...given, commands: { test: "runner --coverage" } })).toEqual([]);
  });
});

describe("a lost test", () => {
  test.each([
    ["absent", run({ [TWO]: "passed" })],
    ["skipped", both("skipped")],
  ])("is reported once where it is %s, whether or not it would pass", async (how, head) => {
    for (const originals of [green, both("failed")])
      expect(await findingsOf({ head, originals })).toMatchObject([
        { code: "test_lost", severity: "review", test: ONE, message: expect.stringContaining(how) },
      ]);
  });
});

describe("changes_tests", () => {
  const allowing = (...changes_tests) => ({ demands: { changes_tests } });

  test("allows the tests of the files that it names to change or go", async () => {
    expect(await judged({ ...allowing("*.test"), head: run({ [TWO]: "passed" }) })).toEqual([]);
  });

  test("allows nothing in another file", async () => {
    expect(await judged({ ...allowing("b.test", ""), originals: both("failed") })).toEqual([`test_changed ${ONE}`]);
  });

  test("never covers the runner's settings", async () => {
    const given = { ...allowing("*.config"), changed: ["a.code", "runner.config"], originals: both("failed") };
    expect(await judged(given)).toEqual([`test_changed ${ONE}`]);
  });
});

test("a run that rewrites a test needs a review, one that rewrites code is a note, and an old habit is neither", async () => {
  const head = { ...green, rewrote: ["a.test", "a.code", "notes.md"] };
  expect(await judged({ changed: ["a.code"], head })).toEqual(["test_changed a.test", "source_rewritten a.code"]);
  expect(await judged({ changed: ["a.code"], head, base: head })).toEqual([]);
});

describe("the task may waive", () => {
  const waivable = async (given) => (await findingsOf(given)).map((one) => one.waivable?.map(({ id }) => id));

  test("a rewritten test that fails on the old code", async () => {
    expect(await waivable({ originals: both("failed"), onBase: both("failed") })).toEqual([[ONE]]);
  });

  test("no test that was merely weakened", async () => {
    expect(await waivable({ originals: both("failed", "failed"), onBase: both("passed", "failed") })).toEqual([
      undefined,
      [TWO],
    ]);
  });

  test("no skipped test", async () => {
    expect(await waivable({ head: both("skipped"), originals: both("failed") })).toEqual([undefined]);
  });

  test("nothing while another test is broken", async () => {
    const given = { head: both("passed", "failed"), originals: both("failed"), onBase: both("failed") };
    expect(await waivable(given)).toEqual([undefined]);
  });
});
