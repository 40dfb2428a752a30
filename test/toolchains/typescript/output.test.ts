import { readDiagnostics } from "forge-agent/kit";
import { expect, test } from "vitest";
import { plainOutput } from "../../../toolchains/typescript/inspect.ts";
import { parseTapFile } from "../../../toolchains/typescript/node-tap.ts";
import { resultsOf } from "../../../toolchains/typescript/results.ts";
import { parseTap } from "../../../toolchains/typescript/tap.ts";
import { treeOf } from "./tree.ts";

test.each([
  ["1..3\nok 1 - a\nnot ok 2 - b\nok 3 - c # SKIP later", ["a passed", "b failed", "c skipped"]],
  ["# a\r\nok 1 equal\r\nnot ok 2 equal\r\n# b\r\nok 3 equal\r\n1..3\r\n# tests 3\r\n", ["a failed", "b passed"]],
  ["not ok 1 a\n  ---\n  ok 9 quoted\n  ...\n1..1", ["a failed"]],
  ["not ok 1 a # TODO\n1..1", ["a skipped"]],
  ["1..2\nok 1 a", undefined],
  ["ok 1 a", undefined],
  ["1..1\nok 1 a\nBail out!", undefined],
])("TAP %j", (text, seen) => expect(parseTap(text)?.map(({ names, status }) => `${names} ${status}`)).toEqual(seen));

const nested =
  "# Subtest: a\n    # Subtest: b \\#1\n        not ok 1 - port 81\n        1..1\n    not ok 1 - b \\#1 # time=1ms\n";
test.each([
  [`${nested}    1..1\nnot ok 1 - a # time=2ms\n1..1`, true, ["a,b #1 failed", "a failed"]],
  ["ok 1 - a # time=1ms {\n    ok 1 - port 81\n    1..1\n}\nok 2 - b # SKIP\n1..2", false, ["a passed", "b skipped"]],
  ["not ok 1 - x\n  ---\n  diff: |\n    ...\n    ok 1 - c # SKIP\n  ...\nok 2 - y\n1..2", true, [" failed"]],
  ["not ok 1 - x\n  ---\n  found: !symbol a\n  ...\n1..1", true, [" failed"]],
  ["# Subtest: a\n    1..0\nok 1 - a", false, [" failed", "a passed"]],
  ["", true, [" failed"]],
  ["1..0", false, []],
])("a file of tap that prints %j", (text, failed, seen) => {
  const tests = parseTapFile(text, { file: "a.js", failed, errors: "" });
  expect(tests.map(({ names, status }) => `${names} ${status}`)).toEqual(seen);
});

const tree = treeOf({ "src/a.ts": "", "test/a.test.ts": "", "test/deep/a.test.ts": "" });

test("a compiled test is known by its source", () => {
  const reported = [{ file: "/p/dist/test/deep/a.test.js", names: ["s", "in /p/x"], status: "passed", line: 9 }];
  expect(resultsOf(reported, "/p", tree)).toEqual([
    { id: "test/deep/a.test.ts > s > in x", file: "test/deep/a.test.ts", status: "passed" },
  ]);
});

test.each([
  ["TypeError: m.fresh is not a function\n    at /p/test/a.test.ts:3:1", "missing_name"],
  ["TypeError: text.trim is not a function\n    at f (/p/src/a.ts:1:1)\n    at /p/test/a.test.ts:3:1", undefined],
  ["AssertionError: 1 !== 2\n    at /p/test/a.test.ts:3:1", undefined],
])("the cause of %j", (message, cause) => {
  const [result] = resultsOf([{ file: "/p/test/a.test.ts", names: ["t"], status: "failed", message }], "/p", tree);
  expect(result.cause).toBe(cause);
});

test.each([
  ["src/a.ts:3:1 lint/suspicious/noDebugger  FIXABLE  ━━━━━━━━━━", [[3, "lint/suspicious/noDebugger"]]],
  ["[warn] src/a.ts\n[warn] Code style issues found in the above file.", [[1, "it is not formatted"]]],
  ["src/a.ts format ━━━━━━━━━━", [[1, "format"]]],
  ["  src/a.ts:4:7\n  ⚠  2:1  A note.  no-todo\n  ✖  4:7  Unused.  no-unused", [[4, "Unused. no-unused"]]],
  ["/p/src/a.ts\n  1:1  warning  Odd  odd\n  2:1  error  Bad  bad", [[2, "error Bad bad"]]],
])("reads %j", (output, faults) => {
  const read = readDiagnostics(plainOutput(output, "lint"), { dir: "/p", tree });
  expect(read.map(({ line, message }) => [line, message])).toEqual(faults);
});
