import { expect, test } from "vitest";
import { outcomesOf, readEvents } from "../../../toolchains/go/events.ts";

const log = (...events) =>
  events.map((event) => (typeof event === "string" ? event : JSON.stringify({ Package: "m/p", ...event }))).join("\n");
const ran = (Test, Action, Output = "") => [
  { Action: "run", Test },
  { Action: "output", Test, Output },
  ...(Action ? [{ Action, Test }] : []),
];
const outcomes = (...events) =>
  outcomesOf(readEvents(log(...events)).packages[0]).map(({ name, status }) => `${name ?? "package"} ${status}`);

test("each test and subtest has a result", () => {
  expect(
    outcomes(...ran("TestA", "pass"), ...ran("TestA/x", "skip"), ...ran("TestB", "fail"), { Action: "fail" }),
  ).toEqual(["TestA passed", "TestA/x skipped", "TestB failed"]);
});

test("a later pass doesn't undo a failure", () => {
  expect(outcomes(...ran("TestA", "fail"), ...ran("TestA", "pass"), { Action: "pass" })).toEqual(["TestA failed"]);
});

test("an exit in mid-test fails that test, and not one that waits its turn", () => {
  expect(outcomes(...ran("TestWaits", "pause"), ...ran("TestExits"), { Action: "pass" })).toEqual(["TestExits failed"]);
});

test("a panic is blamed on its own test alone", () => {
  expect(outcomes(...ran("TestBeside"), ...ran("TestA", "fail", "panic: no\n"), { Action: "fail" })).toEqual([
    "TestA failed",
  ]);
});

test("a package that fails after its tests passed is a failure", () => {
  expect(outcomes(...ran("TestA", "pass"), { Action: "fail" })).toEqual(["TestA passed", "package failed"]);
});

test.each([
  ["m/p", "p/p.go:3:1: undefined: x\n", "code"],
  ["m/p [m/p.test]", "p/p.go:3:1: undefined: x\n", "code"],
  ["m/p [m/p.test]", "p/p_test.go:3:1: undefined: x\n", "tests"],
])("a failed build of %s with %s is the fault of the %s", (ImportPath, Output, buildFailure) => {
  const [run] = readEvents(
    log(
      { Package: undefined, Action: "build-output", ImportPath, Output },
      { Action: "fail", FailedBuild: ImportPath },
    ),
  ).packages;
  expect(run).toMatchObject({ buildFailure, output: Output });
});

test("an older Go's failed build is read from plain text", () => {
  const [run] = readEvents(log("p/p_test.go:3:1: undefined: x", "FAIL\tm/p [build failed]")).packages;
  expect(outcomesOf(run)).toEqual([
    { status: "failed", cause: "load", message: expect.stringContaining("undefined: x") },
  ]);
});

test("a benchmark counts only if it fails", () => {
  const end = [{ Action: "output", Output: "FAIL\n" }, { Action: "fail" }];
  expect(outcomes(...ran("BenchmarkA"), ...ran("BenchmarkB", "fail"), ...end)).toEqual(["BenchmarkB failed"]);
});
