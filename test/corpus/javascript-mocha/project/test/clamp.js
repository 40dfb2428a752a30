const assert = require("node:assert");
const numbers = require("../src/clamp");

describe("clamp", () => {
  it("raises a low value", () => {
    assert.strictEqual(numbers.clamp(2, 5, 9), 5);
  });

  it("lowers a high value", () => {
    assert.strictEqual(numbers.clamp(12, 5, 9), 9);
  });
});
