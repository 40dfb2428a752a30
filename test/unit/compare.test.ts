import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { brokenFinding, compare, judgeExit, judgeRun } from "../../dist/kernel/proof/compare.js";
import { ids, LOAD_FAILURE, run, unfinished } from "./runs.ts";

/** The lists of a comparison that hold anything, as ids. A broken test shows as its finding's code. */
function summary({ broken, lost, preexisting, fixed, added }) {
  const lists = {
    broken: broken.map((one) => brokenFinding(one).code),
    lost: ids(lost.map(({ test }) => test)),
    preexisting: ids(preexisting),
    fixed: ids(fixed.map(({ now }) => now)),
    added: ids(added),
  };
  return Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0));
}

describe("comparing two runs", () => {
  const only = (status) => run(status === "absent" ? {} : { t: status });

  test.each([
    ["passed", "passed", {}],
    ["passed", "failed", { broken: ["regression"] }],
    ["passed", "skipped", { lost: ["t"] }],
    ["passed", "absent", { lost: ["t"] }],
    ["failed", "passed", { fixed: ["t"] }],
    ["failed", "failed", { preexisting: ["t"] }],
    ["failed", "skipped", { lost: ["t"] }],
    ["failed", "absent", { lost: ["t"] }],
    ["skipped", "passed", { added: ["t"] }],
    ["skipped", "failed", { broken: ["new_test_fails"] }],
    ["skipped", "skipped", {}],
    ["skipped", "absent", {}],
    ["absent", "passed", { added: ["t"] }],
    ["absent", "failed", { broken: ["new_test_fails"], added: ["t"] }],
    ["absent", "skipped", { added: ["t"] }],
  ])("a test that was %s and is %s gives %j", (before, now, expected) => {
    expect(summary(compare(only(before), only(now)))).toEqual(expected);
  });

  test("a test that moved is compared under its new id", () => {
    const base = run({ old: "passed" });
    expect(summary(compare(base, run({ new: "passed" }), { old: "new" }))).toEqual({});
    expect(summary(compare(base, run({ new: "failed" }), { old: "new" }))).toEqual({ broken: ["regression"] });
    expect(summary(compare(base, run({ new: "passed" })))).toEqual({ lost: ["old"], added: ["new"] });
  });

  test("one new test can't stand for two old ones", () => {
    const compared = compare(run({ a: "passed", b: "passed" }), run({ c: "passed" }), { a: "c", b: "c" });
    expect(summary(compared)).toEqual({ lost: ["b"] });
  });

  test("a file that no longer loads is one regression, and hides no loss in another file", () => {
    const base = run({ "a.test > one": "passed", "a.test > two": "passed", "a.test2 > three": "passed" });
    expect(summary(compare(base, run({ "a.test": LOAD_FAILURE })))).toMatchObject({
      broken: ["regression"],
      lost: ["a.test2 > three"],
    });
  });

  test("a file that didn't load is not lost once its tests run, but is once it is deleted", () => {
    const base = run({ "a.test": LOAD_FAILURE });
    expect(summary(compare(base, run({ "a.test > one": "passed" })))).toEqual({ added: ["a.test > one"] });
    expect(summary(compare(base, run()))).toEqual({ lost: ["a.test"] });
  });

  test("the partial report of a base that crashed excuses no failure", () => {
    const base = run({ t: "failed" }, { state: "crashed" });
    expect(summary(compare(base, run({ t: "failed" })))).toEqual({ broken: ["new_test_fails"], added: ["t"] });
  });

  test("whatever is said to have moved, no pass is lost and no failure appears unreported", () => {
    const id = fc.constantFrom("a", "b", "c", "d");
    const runs = fc.dictionary(id, fc.constantFrom("passed", "failed", "skipped")).map((results) => run(results));
    const count = ({ tests }, wanted) => tests.filter(({ status }) => status === wanted).length;
    const property = fc.property(runs, runs, fc.dictionary(id, id), (base, head, successors) => {
      const { broken, lost, preexisting } = compare(base, head, successors);
      expect(broken.length + preexisting.length).toBe(count(head, "failed"));
      expect(preexisting.length).toBeLessThanOrEqual(count(base, "failed"));
      expect(count(head, "passed") + broken.length + lost.length).toBeGreaterThanOrEqual(count(base, "passed"));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("judging a run as a whole", () => {
  const green = run({ t: "passed" });
  const exits = (exitCode, status = "passed") => run({ t: status }, { exitCode });
  const crashedLate = run({ t: "passed" }, { state: "crashed" });

  test.each([
    ["both ran", green, green, undefined],
    ["neither has a test", run(), run(), undefined],
    ["the change fixes the build", unfinished("build_failed"), green, undefined],
    ["the head can't be set up", green, unfinished("setup_failed"), "build_fails"],
    ["the head doesn't build", green, unfinished("build_failed"), "build_fails"],
    ["the head crashes", green, unfinished("crashed"), "no_results"],
    ["the head hangs", green, unfinished("hung"), "no_results"],
    ["the head runs no test", green, run(), "no_results"],
    ["neither can be set up", unfinished("setup_failed"), unfinished("setup_failed"), "BaselineNotReady"],
    ["the runner starts on neither", unfinished("crashed"), unfinished("crashed"), "BaselineNotReady"],
    ["both crash in their tests", crashedLate, crashedLate, "no_results"],
    ["both hang", unfinished("hung"), unfinished("hung"), "no_results"],
    ["the head exits 0 over a failure", green, exits(0, "failed"), "no_results"],
    ["the head exits 1 with no failure", green, exits(1), "no_results"],
    ["the head exits 1 with no failure, where the base had one", exits(1, "failed"), exits(1), "no_results"],
    ["both exit 1 with no failure", exits(1), exits(1), undefined],
    ["each exits with its own error", exits(1), exits(2), "no_results"],
  ])("%s", (_, base, head, code) => {
    expect(judgeRun(base, head, [])?.code).toBe(code);
  });

  const BASE = "Building sack.cpp.o\nsack_test.cpp:9:3: error: no member named 'fill'";
  const unbuilt = (output) => unfinished("build_failed", output);

  test.each([
    [BASE, "BaselineNotReady"],
    [`${BASE}\nBuilding src/sack.cpp.o took 2 s`, "BaselineNotReady"],
    ["src/sack.cpp:4:1: error: expected ';'", "build_fails"],
    ["src/sack.cpp(4,1): error", "build_fails"],
    ["[ERROR] src/sack.cpp:[4,1] error", "build_fails"],
  ])("on a base that doesn't build, %j is %s", (output, code) => {
    expect(judgeRun(unbuilt(BASE), unbuilt(output), ["src/sack.cpp"]).code).toBe(code);
  });

  test("a changed file that was broken already is not the change's fault", () => {
    const broken = unbuilt("src/sack.cpp:4:1: error: expected ';'");
    expect(judgeRun(broken, broken, ["src/sack.cpp"]).severity).toBe("unknown");
  });

  const exitFindings = (base, head) =>
    judgeExit(base, head, compare(base, head)).map(({ code, severity }) => `${code} ${severity}`);

  test("an old failure doesn't hide that another step of the command now fails", () => {
    const withOtherStep = (failedBesides) => run({ t: "failed" }, { failedBesides });
    expect(exitFindings(withOtherStep(false), withOtherStep(true))).toEqual(["no_results fail"]);
    expect(exitFindings(withOtherStep(true), withOtherStep(true))).toEqual([]);
  });

  test("an exit code that never agreed with the report is a note", () => {
    expect(exitFindings(exits(1), exits(1))).toEqual(["exit_code_differs note"]);
  });
});
