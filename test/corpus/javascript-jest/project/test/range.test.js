const { range } = require("../src/range");

test("leaves out the end", () => {
  expect(range(2, 5)).toEqual([2, 3, 4]);
});

test("is empty when reversed", () => {
  expect(range(5, 2)).toHaveLength(0);
});
