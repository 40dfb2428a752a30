import { expect, test } from "vitest";
import { listReceiptFacts } from "#shared";
import { Project } from "../../support/project.ts";

const testOf = (name, body) =>
  `require("node:test")("${name}", () => { const assert = require("node:assert"), shop = require("./shop"); ${body} });\n`;

test("a test that runs a subprocess counts, and a failing test and a mock do not", async () => {
  const project = new Project({
    "package.json": {},
    "shop.js": 'exports.rate = () => Number(require("node:fs").readFileSync(".env"));\n',
    "rate.test.js": testOf("rate", "assert.equal(shop.rate(), 5);") + testOf("loads", "assert.ok(shop.rate);"),
  });
  const inChild = `require("node:child_process").execFileSync(process.execPath, ["-p", "require('./shop').tax(100)"], { env: {} })`;
  const receipt = await project
    .write({
      "shop.js": `exports.rate = () => Number(require("node:fs").readFileSync(".env")) + 1;
exports.tax = (cents) => {
  if (cents < 0) {
    throw new RangeError("negative");
  }
  return cents / 10;
};
exports.header = (fields) => fields.joinn();
`,
      "tax.test.js":
        testOf("tax", `assert.equal(Number(${inChild}), 10);`) +
        testOf("header", 'shop.header = () => "a"; assert.equal(shop.header(["a"]), "a");'),
    })
    .verify(["--base", "HEAD", "--kind", "feature"]);

  expect(receipt.findings.map(({ code, severity, line }) => [code, severity, line])).toEqual([
    ["nothing_shown", "unknown", 1],
    ["unexecuted_code", "review", 8],
    ["partly_broken", "note", undefined],
    ["unexecuted_lines", "note", 4],
  ]);
  expect(listReceiptFacts(receipt)).toContainEqual(["Never ran", "shop.js:1, 4, 8"]);
});

test("a new function whose result no test checks is pseudo-tested", async () => {
  const project = new Project({ "package.json": {}, "shop.js": "" });
  const verify = (body) =>
    project
      .write({ "shop.js": "exports.tax = (cents) => cents / 10;\n", "tax.test.js": testOf("tax", body) })
      .verify(["--base", "HEAD", "--kind", "feature"]);

  expect((await verify("assert.notEqual(shop.tax(100), 100);")).codes).toEqual(["pseudo_tested"]);
  expect(await verify("assert.equal(shop.tax(100), 10);")).toMatchObject({ verdict: "pass", findings: [] });
});
