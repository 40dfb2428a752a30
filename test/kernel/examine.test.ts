import { expect, test } from "vitest";
import { tinyProject } from "../support/tiny.ts";

const verifyWith = (tap, added = "grep -q hello greeting.txt\n") =>
  tinyProject({
    config: { plugins: ["./step.mjs"] },
    files: {
      "step.mjs": `export default { name: "step", apiVersion: 1, apply: (forge) => forge.hooks.examine.tapPromise("step", ${tap}) };`,
    },
  })
    .write({ "tests/more.sh": added })
    .verify(["--base", "HEAD"]);

test("an examine tap runs tests on a tree of its own, and its findings carry its name", async () => {
  const receipt = await verifyWith(`async ({ passed, test }) => {
    const { tests } = await passed();
    const broken = await test({ edits: { "greeting.txt": "bye" } });
    const message = tests.length + " pass, then " + broken.tests.filter(({ status }) => status === "failed").length + " fail";
    tests.length = 0;
    return { findings: [{ code: "seen", severity: "review", message }], not_checked: [{ what: "more", why: "no time" }] };
  }`);
  expect(receipt).toMatchObject({ verdict: "review", tests: { passed: 2 } });
  expect(receipt.findings).toEqual([
    { check: "step", code: "seen", severity: "review", message: "2 pass, then 2 fail" },
  ]);
  expect(receipt.not_checked).toContainEqual({ what: "more", why: "no time" });
});

test("one that throws is named, and nothing passes", async () => {
  const receipt = await verifyWith('async () => { throw new Error("no coverage tool"); }');
  expect([receipt.verdict, receipt.findings[0].message]).toEqual([
    "unknown",
    "The plugin step failed in examine: no coverage tool. Fix that plugin, or disable it.",
  ]);
});

test("and it hides no failure", async () => {
  expect((await verifyWith("async () => { throw new Error() }", "false\n")).codes).toEqual([
    "new_test_fails",
    "check_crashed",
  ]);
});
