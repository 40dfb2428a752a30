import { expect, test } from "vitest";
import { judgeRun } from "../../dist/kernel/proof/compare.js";

const unbuilt = (output) => ({ part: ".", state: "build_failed", tests: [], exitCode: null, output });
const BASE = "Building sack.cpp.o\nsack_test.cpp:9:3: error: no member named 'fill'";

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
  const run = unbuilt("src/sack.cpp:4:1: error: expected ';'");
  expect(judgeRun(run, run, ["src/sack.cpp"]).severity).toBe("unknown");
});
