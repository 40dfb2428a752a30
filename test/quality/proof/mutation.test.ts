import { expect, test } from "vitest";
import { Project } from "../../support/project.ts";

test("tests that miss the breaks of a changed line go to a person, and tests that notice them pass", async () => {
  const testOf = (body) =>
    `const assert = require("node:assert");\nconst { isAdult } = require("./age");\nrequire("node:test")("age", () => { ${body} });\n`;
  const project = new Project({ "package.json": {} }).write({ "age.js": "exports.isAdult = (age) => age >= 18;\n" });
  const verify = (body) => project.write({ "age.test.js": testOf(body) }).verify(["--base", "HEAD", "--mutate"]);

  const weak = await verify('assert.equal(typeof isAdult(30), "boolean");');
  expect([weak.codes, weak.findings[1]]).toMatchObject([
    ["weak_tests"],
    { check: "proof", code: "mutant_survived", file: "age.js", line: 1 },
  ]);
  const strong = await verify("assert.deepEqual([17, 18, 19].map(isAdult), [false, true, true]);");
  expect([strong.verdict, strong.findings]).toEqual(["pass", []]);
});
