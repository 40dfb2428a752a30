import { expect, test } from "vitest";
import { findTestFile } from "../../dist/quality/proof/test-discovery.js";

const toolchain = { roleOf: (path) => (path.startsWith("tests/") ? "test" : "code") };

test.each([
  ["tests/test_a.py", "tests/test_a.py"],
  ["tests/__init__.py", undefined],
  ["tests/a.sh", undefined],
])("beside a changed a.py, %s shows the test file %s", (file, expected) => {
  const change = { files: [{ path: "a.py" }], base: { paths: ["a.py", file], size: () => 1 } };
  expect(findTestFile({ change, toolchain })).toBe(expected);
});
