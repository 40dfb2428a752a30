import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { capitalize, split } from "../src/words.js";

describe("words", () => {
  test("splits on any space", () => {
    assert.deepEqual(split(" red  fox "), ["red", "fox"]);
  });

  test("capitalizes", () => {
    assert.equal(capitalize("mcCoy"), "McCoy");
  });
});
