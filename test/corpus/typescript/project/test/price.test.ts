import { describe, expect, it } from "vitest";
import { discount, subtotal } from "../src/price.js";

describe("price", () => {
  it("adds up the items", () => {
    expect(subtotal([{ cents: 250, quantity: 3 }])).toBe(750);
  });

  it("rounds a discount", () => {
    expect(discount(999, 25)).toBe(749);
  });

  it("refuses too large a discount", () => {
    expect(() => discount(100, 150)).toThrow(RangeError);
  });
});
