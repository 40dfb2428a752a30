import { describe, expect, test } from "vitest";
import { findFlaky, findNoEvidence, resolveBaseline } from "../../dist/kernel/proof/baseline.js";
import { compare } from "../../dist/kernel/proof/compare.js";
import { ids, roleOf, run, unfinished } from "./runs.ts";

/** A proof whose suite answers with `runs`, in order. `asked` holds the ids that each run selected, or "all". */
function proof({ stored, runs = [], changed = ["a.code"], reach }) {
  const asked = [];
  const suite = {
    project: { toolchain: { roleOf, reach } },
    stored: () => ({ get: () => stored }),
    run: async (_, only) => runs[asked.push(only ? ids(only.tests).join() : "all") - 1],
  };
  return {
    asked,
    suite,
    change: { base: { id: "base" }, head: { id: "head" }, files: changed.map((path) => ({ path })) },
  };
}

const [passes, fails, skips] = ["passed", "failed", "skipped"].map((status) => run({ t: status, other: "passed" }));

describe("the baseline", () => {
  async function baseline(head, given) {
    const context = proof(given);
    const { state, tests } = await resolveBaseline(context, {}, Promise.resolve(head));
    return [tests[0]?.status ?? state, context.asked];
  }

  test.each([
    ["is run once where none is stored", passes, { runs: [passes] }, ["passed", ["all"]]],
    ["is not run where the head agrees with the stored one", passes, { stored: passes }, ["passed", []]],
    ["gets a second try after a crash", passes, { runs: [unfinished("crashed"), passes] }, ["passed", ["all", "all"]]],
    ["gets none after a failed build", passes, { runs: [unfinished("build_failed")] }, ["build_failed", ["all"]]],
    [
      "is run again where the head gave no report, since the machine may be the cause",
      unfinished("build_failed"),
      { stored: passes, runs: [unfinished("build_failed")] },
      ["build_failed", ["all"]],
    ],
    [
      "confirms a stored pass before a regression is blamed",
      fails,
      { stored: passes, runs: [passes] },
      ["passed", ["t"]],
    ],
    ["confirms a stored failure before it excuses one", fails, { stored: fails, runs: [fails] }, ["failed", ["t"]]],
    [
      "drops a stored failure that has gone",
      fails,
      { stored: fails, runs: [passes, passes] },
      ["passed", ["t", "all"]],
    ],
    ["drops a stored pass that has gone", fails, { stored: passes, runs: [fails, fails] }, ["failed", ["t", "all"]]],
    ["keeps a stored skip that the head shares", skips, { stored: skips }, ["skipped", []]],
    [
      "checks a stored skip in a file that changed",
      skips,
      { stored: skips, changed: ["t"], runs: [passes, passes] },
      ["passed", ["t", "all"]],
    ],
    ["confirms a failure that the head fixes", passes, { runs: [fails, fails] }, ["failed", ["all", "t"]]],
    ["doesn't count a flake as fixed", passes, { runs: [fails, passes, passes] }, ["passed", ["all", "t", "all"]]],
    [
      "keeps a failure that only goes when the test runs alone",
      passes,
      { runs: [fails, passes, fails] },
      ["failed", ["all", "t", "all"]],
    ],
  ])("%s", async (_, head, given, expected) => {
    expect(await baseline(head, given)).toEqual(expected);
  });

  test("a test that passed in one fresh run of the base can't excuse a failure on the head", async () => {
    const first = run({ t: "passed", flake: "failed" });
    const later = run({ t: "failed", flake: "passed" });
    expect((await baseline(later, { runs: [first, later, later] }))[0]).toBe("passed");
  });
});

describe("a broken test", () => {
  async function retried(base, runs) {
    const [context, comparison] = [proof({ runs }), compare(base, fails)];
    const { findings } = await findFlaky(context, comparison);
    return [comparison.broken.length, findings.map(({ code, severity }) => `${code} ${severity}`), context.asked];
  }

  test.each([
    ["stays broken where it fails alone", passes, [fails], [1, [], ["t"]]],
    ["stays broken where it is skipped alone", passes, [skips], [1, [], ["t"]]],
    ["stays broken where it passes only alone", passes, [passes, fails], [1, [], ["t", "all"]]],
    ["is flaky where it passes both ways", passes, [passes, passes], [0, ["flaky note"], ["t", "all"]]],
    ["needs a review where it is flaky and new", run(), [passes, passes], [0, ["flaky review"], ["t", "all"]]],
  ])("%s", async (_, base, runs, expected) => {
    expect(await retried(base, runs)).toEqual(expected);
  });
});

describe("nothing is shown", () => {
  const shown = async (base, head, given = {}) => (await findNoEvidence(proof(given), base, head))?.code;
  const reaching = (...files) => ({ reach: async () => files });

  test("where every test that reaches the change fails or is skipped on both sides", async () => {
    expect(await shown(fails, skips, reaching("t"))).toBe("nothing_shown");
    expect(await shown(run({ t: "failed" }), run({ t: "failed" }))).toBe("nothing_shown");
  });

  test("but not where one passes on either side, none reaches it, or no code changed", async () => {
    expect(await shown(fails, fails, reaching("t", "other"))).toBeUndefined();
    expect(await shown(fails, passes, reaching("t"))).toBeUndefined();
    expect(await shown(fails, fails, reaching())).toBeUndefined();
    expect(await shown(fails, fails, { ...reaching("t"), changed: ["notes.md"] })).toBeUndefined();
  });
});
