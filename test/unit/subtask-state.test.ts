import { describe, expect, test } from "vitest";
import {
  attemptsLeft,
  bestAttempt,
  closestToPassing,
  freshState,
  integratedAttempts,
  lastAttempt,
  notAmong,
  openFindings,
} from "../../dist/kernel/pipeline/subtask-state.js";
import { retryPolicy } from "../../dist/plugins/retry/policy.js";

const found = (code, severity = "fail", more = {}) => ({ code, severity, message: code, ...more });
const tried = (number, verdict, findings = [], result = {}) => ({
  attempt: { id: `attempt ${number}`, number },
  verdict,
  result: { findings, receipt: {}, ...result },
});
const failing = (number, ...codes) =>
  tried(
    number,
    "fail",
    codes.map((code) => found(code)),
  );
const state = (more) => ({ ...freshState({ id: "a" }, {}), ...more });

describe("of three attempts", () => {
  const lintRounds = (count) => Array.from({ length: count }, (_, at) => failing(at + 1, "lint"));

  test.each([
    ["a fresh subtask has all", {}, 3],
    ["each round uses one", { tried: [failing(1, "regression"), failing(2, "regression")] }, 1],
    ["candidates of one round use one between them", { tried: [failing(1, "stub"), failing(1, "stub")] }, 2],
    ["a round that needs a review uses one", { tried: [tried(1, "review", [found("test_lost", "review")])] }, 2],
    ["a round that fails only lint, types or format is free", { tried: [failing(1, "lint", "types", "format")] }, 3],
    ["and free once, however many candidates it had", { tried: [failing(1, "lint"), failing(1, "lint")] }, 3],
    ["but not beside another failure", { tried: [failing(1, "lint", "regression")] }, 2],
    ["and only twice", { tried: lintRounds(5) }, 0],
    ["a conflict gives one back", { tried: [tried(1, "pass")], conflicts: 1 }, 3],
    ["but only three times", { tried: [tried(6, "pass")], conflicts: 6 }, 0],
    ["an extra attempt adds one", { tried: [tried(3, "pass")], hadExtraAttempt: true }, 1],
  ])("%s", (_, given, left) => {
    expect(attemptsLeft(state(given), 3 + retryPolicy.countFreeAttempts(state(given)))).toBe(left);
  });
});

/** Expects `choose` to prefer each attempt to all those after it, in whichever order they come. */
function expectRanking(choose, ranked) {
  for (const [at, expected] of ranked.entries()) {
    expect(choose(ranked.slice(at))).toBe(expected);
    expect(choose(ranked.slice(at).reverse())).toBe(expected);
  }
  expect(choose([])).toBeUndefined();
}

test("the best attempt is chosen by verdict, then the later round, then the smaller diff", () => {
  const sized = (number, verdict, lines) => tried(number, verdict, [], { size: { lines } });
  expectRanking(bestAttempt, [
    sized(2, "pass", 50),
    sized(1, "pass", 10),
    sized(1, "pass", 20),
    tried(1, "pass"),
    sized(3, "review", 1),
    sized(4, "fail", 1),
  ]);
});

test("the nearest attempt has the fewest blocking findings, and is not one that did nothing or was never proven", () => {
  expectRanking(closestToPassing, [
    tried(1, "review", [found("a", "review"), found("b", "review")]),
    tried(2, "fail", [found("a"), found("b", "note"), found("c", "note")]),
    failing(1, "a"),
    failing(3, "a", "b"),
    failing(5, "empty_diff"),
    tried(4, "fail", [found("worker_failed")], { receipt: undefined }),
  ]);
});

describe("what the next attempt has to fix", () => {
  const open = (given) => openFindings(state(given)).map(({ code }) => code);

  test("is what blocks the best candidate of the last round", () => {
    const last = tried(2, "review", [found("test_lost", "review"), found("flaky", "note")]);
    const given = { tried: [tried(1, "review", [found("old", "review")]), last, failing(2, "stub")] };
    expect([lastAttempt(state(given)), open(given)]).toEqual([last, ["test_lost"]]);
  });

  test("is only the objection, once the work was sent back", () => {
    const given = { tried: [failing(1, "old")], reopened: { after: 1, findings: [found("objection")] } };
    expect([lastAttempt(state(given)), open(given)]).toEqual([undefined, ["objection"]]);
  });

  test("keeps the objection through a failed repair, without repeating it", () => {
    const reopened = { after: 1, findings: [found("objection"), found("regression")] };
    expect(open({ tried: [tried(1, "pass"), failing(2, "regression")], reopened })).toEqual([
      "regression",
      "objection",
    ]);
  });
});

test("a finding is known by its code and file, whatever its wording or line", () => {
  const known = found("stub", "fail", { file: "a", line: 1 });
  const news = [
    { ...known, file: "b" },
    { ...known, code: "lint" },
  ];
  expect(notAmong([known], [{ ...known, line: 9, message: "Other words." }, ...news])).toEqual(news);
});

test("only the attempt that was taken counts as integrated", () => {
  const attempts = [tried(1, "pass"), tried(2, "pass")];
  const states = [state({ tried: attempts, integrated: "attempt 2" }), state({ tried: attempts })];
  expect(integratedAttempts(states)).toEqual([attempts[1]]);
});
