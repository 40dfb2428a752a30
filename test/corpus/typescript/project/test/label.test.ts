import { expect, it } from "vitest";
import { label } from "../src/label.js";

it.each([
  [1250, "$12.50"],
  [5, "$0.05"],
])("labels %i cents", (cents, text) => {
  expect(label(cents)).toBe(text);
});

it("labels a large sum", () => {
  expect(label(123456)).toMatchInlineSnapshot(`"$1234.56"`);
});
