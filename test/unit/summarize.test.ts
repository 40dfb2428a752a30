import { expect, test } from "vitest";
import { summarizeFindings } from "../../dist/quality/summary/summarize.js";

const failure = (test, evidence) => ({
  check: "proof",
  code: "regression",
  severity: "fail",
  message: `${test} fails.`,
  test,
  file: "a.test.js",
  evidence,
});
const messages = (findings) => summarizeFindings(findings, ["src/a.js"]).map(({ message }) => message);

test("tests that crash on one error in the changed code are one finding", () => {
  const crash = (line) => `TypeError: x is not a function\n  at f (src/a.js:3:1)\n  at a.test.js:${line}:1`;
  expect(messages([failure("one", crash(1)), failure("two", crash(2))])).toEqual([
    "one fails. With the same error: two.",
  ]);
});

test("assertions that fail stay apart", () => {
  const wrong = "AssertionError: Expected values to be strictly equal:\n  at a.test.js:1:1";
  expect(messages([failure("one", wrong), failure("two", wrong)])).toHaveLength(2);
});

test("a type checker that repeats the compiler's error adds nothing", () => {
  const build = {
    check: "proof",
    code: "build_fails",
    severity: "fail",
    message: "No build.",
    evidence: "src/a.js(3,1): error",
  };
  const types = (line) => ({
    check: "proof",
    code: "types",
    severity: "fail",
    message: `Line ${line}.`,
    file: "src/a.js",
    line,
  });
  expect(messages([build, types(3), types(30)])).toEqual(["No build.", "Line 30."]);
});
