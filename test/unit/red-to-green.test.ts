import { describe, expect, test } from "vitest";
import plugin, { redTests } from "../../dist/quality/proof/red-to-green.js";
import { examination, LOAD_FAILURE, MISSING_NAME, roleOf, run, unfinished } from "./runs.ts";

const [OLD, NEW] = ["a.test > old", "a.test > new"];
const before = run({ [OLD]: "passed" });
const withNew = (status, old = "passed") => run({ [OLD]: old, [NEW]: status });

/** By default the change edits the code, and adds one passing test beside an old one. */
const examined = (given) => examination({ base: before, head: withNew("passed"), originals: before, ...given });

describe("which tests went from red to green", () => {
  const oldFailure = { base: run({ [OLD]: "failed" }), head: before };

  test.each([
    ["a new test that fails on the old code", { onBase: withNew("failed") }, [NEW]],
    ["not one that passes there", { onBase: withNew("passed") }, []],
    ["not one that is skipped there", { onBase: withNew("skipped") }, []],
    ["not one that fails on the head too", { head: withNew("failed"), onBase: withNew("failed") }, []],
    ["not one that is skipped on the head", { head: withNew("skipped"), onBase: withNew("failed") }, []],
    ["weakly, one that only misses a name", { onBase: withNew(MISSING_NAME) }, [`${NEW} (weak)`]],
    ["weakly, one whose file doesn't load", { onBase: run({ "a.test": LOAD_FAILURE }) }, [`${NEW} (weak)`]],
    ["weakly, one that doesn't compile", { onBase: unfinished("build_failed") }, [`${NEW} (weak)`]],
    ["one that crashes the old code", { onBase: unfinished("crashed") }, [NEW]],
    ["one that hangs the old code", { onBase: unfinished("hung") }, [NEW]],
    [
      "weakly, an edited test whose file doesn't load, where no test is new",
      { head: before, onBase: run({ "a.test": LOAD_FAILURE }) },
      [`${OLD} (weak)`],
    ],
    ["an old failure that the code fixes", { ...oldFailure, changed: ["a.code"] }, [OLD]],
    ["not an old failure that passes on the old code once edited", { ...oldFailure, onBase: before }, []],
    [
      "not an old failure that still fails as it was written",
      { ...oldFailure, onBase: oldFailure.base, originals: oldFailure.base },
      [],
    ],
    [
      "the tests of a file that the code makes load",
      { changed: ["a.code"], base: run({ "a.test": LOAD_FAILURE }), head: before },
      [OLD],
    ],
    [
      "the tests of a project that the code makes build",
      { changed: ["a.code"], base: unfinished("build_failed"), head: before },
      [OLD],
    ],
    ["none in a change to tests alone", { changed: ["a.test"] }, []],
  ])("%s", async (_, given, expected) => {
    const red = await redTests(examined(given));
    expect(red.map(({ test, weak }) => (weak ? `${test.id} (weak)` : test.id))).toEqual(expected);
  });

  test("one subtask's share of an epic is not run on the old code", async () => {
    const share = examined({ whole: false });
    expect([await redTests(share), share.asked]).toEqual([[], ["originals"]]);
  });
});

describe("what the step concludes", () => {
  const taps = {};
  const hook = (name) => ({ tapPromise: (_, tap) => Object.assign(taps, { [name]: tap }) });
  plugin.apply({ roleOf, hooks: { examine: hook("examine"), conclude: hook("conclude") } });

  async function conclude({ found = [], ...given }) {
    const one = examined({ onBase: withNew("passed"), ...given });
    await taps.examine(one);
    const { tests } = (await one.results()).head;
    return taps.conclude({ ...one, tests, findings: () => found, shared: (key) => [one.shared(key)] });
  }
  const verdicts = async (given) => (await conclude(given)).findings.map(({ code, severity }) => `${code} ${severity}`);

  test.each([
    ["feature", "failed", []],
    ["feature", MISSING_NAME, []],
    ["feature", "passed", ["untested_change review"]],
    ["fix", "failed", []],
    ["fix", MISSING_NAME, ["untested_change review"]],
    ["fix", "passed", ["untested_change review"]],
    ["refactor", "passed", []],
    [null, "passed", ["untested_change note"]],
  ])("for the kind %s, a new test that is %j on the old code gives %j", async (kind, status, expected) => {
    expect(await verdicts({ demands: { kind }, onBase: withNew(status) })).toEqual(expected);
  });

  test("a new test that fails is not also reported as missing", async () => {
    expect(await verdicts({ demands: { kind: "feature" }, found: [{ code: "new_test_fails" }] })).toEqual([]);
  });

  test("a new test that is skipped here is named", async () => {
    const { findings } = await conclude({ demands: { kind: "fix" }, head: withNew("skipped") });
    expect(findings).toMatchObject([{ code: "untested_change", message: expect.stringContaining(NEW) }]);
    expect(findings[0].message).toContain("skipped here");
  });

  test("a changed test file that loads on neither side is no worker's fault", async () => {
    const broken = run({ "a.test": LOAD_FAILURE });
    const sides = { base: broken, head: broken, originals: broken, onBase: broken };
    const { findings } = await conclude({ demands: { kind: "fix" }, ...sides });
    expect(findings).toMatchObject([{ needs_person: true, message: expect.stringContaining("doesn't load here") }]);
  });

  test("the receipt names the tests that went from red to green", async () => {
    expect((await conclude({ onBase: withNew("failed") })).red_to_green).toEqual([NEW]);
  });

  test.each([
    ["new", "passed", []],
    ["new", "skipped", ["must_pass fail"]],
    ["new", "failed", ["must_pass fail"]],
    ["a.test", "skipped", ["must_pass fail"]],
    ["another", "passed", ["must_pass fail"]],
  ])("must_pass %j, where the new test is %s, gives %j", async (wanted, status, expected) => {
    expect(await verdicts({ demands: { kind: "chore", must_pass: [wanted] }, head: withNew(status) })).toEqual(
      expected,
    );
  });
});
