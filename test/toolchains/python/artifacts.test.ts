import { testCheck } from "forge-agent/testing";
import { test } from "vitest";

const COMPILED = "shop/__pycache__/cart.cpython-311.pyc";

testCheck(test, new URL("../../../dist/toolchains/python/artifacts.js", import.meta.url), {
  valid: [
    { name: "artifacts beside a real change", after: { [COMPILED]: "x", "shop/cart.py": "A = 1\n" } },
    { name: "artifacts that are removed from git", before: { [COMPILED]: "x" }, after: { [COMPILED]: null } },
  ],
  invalid: [
    {
      name: "nothing but artifacts",
      after: { [COMPILED]: "x", ".coverage": "x" },
      findings: [{ code: "empty_diff", severity: "fail" }],
    },
  ],
});
