import { Subtask } from "forge-agent";
import { expect, test } from "vitest";
import fixer from "../../../plugins/agents/fixer.ts";
import { validatePlan } from "../../../plugins/agents/validator.ts";
import { vote } from "../../../plugins/agents/voting.ts";

const plan = (...subtasks) => validatePlan(subtasks.map((subtask) => Subtask.parse(subtask)));

test("subtasks that share a file are put in order", () => {
  expect(plan({ id: "a", files: ["x"] }, { id: "b", files: ["./x"] })).toMatchObject({
    faults: [],
    subtasks: [{ depends_on: [] }, { depends_on: ["a"] }],
  });
});

test.each([
  [
    [
      { id: "a", depends_on: ["b"] },
      { id: "b", depends_on: ["a"] },
    ],
    /cycle/,
  ],
  [
    [
      { id: "a", uses: ["X"] },
      { id: "b", defines: ["X"], depends_on: ["a"] },
    ],
    /a imports X/,
  ],
  [[{ id: "a", files: ["src/../../x"] }], /outside the project/],
])("a plan that no order mends has a fault: %#", (subtasks, fault) => {
  expect(plan(...subtasks).faults).toEqual([expect.stringMatching(fault)]);
});

test("samples that repeat word for word count once, and warm the next", async () => {
  const warmth = [];
  const sample = async (warmer) => ["yes", "yes", "yes indeed"][warmth.push(warmer) - 1];
  expect(await vote({ samples: 3, temperature_step: 0.3, sample, keyOf: (answer) => answer[0] })).toMatchObject({
    winner: "yes",
    asked: 3,
    collapsed: true,
  });
  expect(warmth).toEqual([0, 0, 0.3]);
});

test("of several candidates, the fixer mends the one whose faults it is told of", () => {
  const taps = [];
  fixer.apply({ hooks: { next: { tap: (_, tap) => taps.push(tap) } } });
  const candidate = (commit, code) => ({
    attempt: { number: 1, role: "worker", worker: "builtin" },
    result: { commit, findings: code ? [{ code, severity: "fail" }] : [] },
  });
  const step = { kind: "attempt", role: "worker", count: 1, from: "start" };
  const findings = [{ code: "lint", severity: "fail" }];
  const from = (...tried) => taps[0]({ tried, findings, step }).step.from;
  expect(from(candidate("untidy", "lint"), candidate("wrong", "regression"))).toBe("untidy");
  expect(from(candidate("proven"), candidate("wrong", "regression"))).toBe("start");
});
