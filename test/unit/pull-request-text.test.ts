import { describe, expect, test } from "vitest";
import { disarmCommit, markdownLine, receiptMarkdown } from "#shared";
import { draftBody, withReceipt } from "../../dist/plugins/delivery/pulls/body.js";

const ACTIVE = /(?<![a-z])@\w|[#!]\d|GH-\d|:\/\/|^\s*\/\w|<!-- \/?forge:x|\[skip ci\]/im;
const HOSTILE =
  "/close\n```\n/merge\n@acme/team fixes #1, GH-2, !3 and https://example.com/a/b/issues/4 [skip ci] <!-- /forge:x -->";

const receipt = (more = {}) => ({
  verdict: "pass",
  base: "b".repeat(40),
  tree: "a".repeat(40),
  tests: { passed: 2, failed: 0, skipped: 0, red_to_green: [], preexisting_failures: [], flaky: [] },
  findings: [],
  not_checked: [],
  waivers: [],
  parts: [],
  ...more,
});

describe("a receipt in Markdown", () => {
  test("shows each criterion with its tests and result, and the lines that never ran", () => {
    const tests = [1, 2, 3, 4].map((number) => ({ id: `t${number}`, result: "passed" }));
    const criteria = [
      { text: "Commas | quotes", result: "passed", tests: [...tests, { id: "t5", result: "dropped", why: "flaky" }] },
      { text: "It is fast", result: "not_checked", tests: [] },
    ];
    const text = receiptMarkdown(receipt({ criteria, unexecuted: [{ file: "csv.py", lines: [[7, 9]] }] }));
    expect(text).toMatch(/^\| Commas \\\| quotes \| met \| t1: passed<br>.*t4: passed<br>t5: dropped \(flaky\) \|$/m);
    expect(text).toContain("| It is fast | not checked | none |");
    expect(text).toContain("- Never ran: csv.py:7-9");
  });

  test("holds nothing that a host acts on, in code blocks either", () => {
    const findings = [{ code: "x", severity: "note", message: HOSTILE, evidence: HOSTILE, file: "@a/#1" }];
    const criteria = [{ text: HOSTILE, result: "passed", tests: [{ id: HOSTILE, result: "passed" }] }];
    const text = receiptMarkdown(receipt({ findings, criteria, not_checked: [{ what: HOSTILE, why: HOSTILE }] }));
    expect(text).not.toMatch(ACTIVE);
    expect(text.replaceAll("\u200b", "")).toContain(HOSTILE);
  });
});

test("an address and a path stay as they are", () => {
  expect(markdownLine("Mail ann@example.com about src/a.ts")).toBe("Mail ann@example.com about src/a.ts");
});

test("a commit closes only the issues that the user's own task closes", () => {
  const text = "Bump @types/node. Closes\n#1, resolves acme/app#2, see #3 [ci skip]";
  expect(disarmCommit(text, "This fixes #1.")).toBe(text.replace("resolves", "r\u200besolves").replace("[", "[\u200b"));
});

describe("a pull request's body", () => {
  const draft = (template) => draftBody({ epic: "E1", summary: HOSTILE, template, issue: 4 });

  test.each([
    ["", /^.+close/],
    ["<!-- Be brief. -->\n## Why\n\n## Checks\n- [ ] Docs", /## Why\n\n.+close.*\n\n## Checks/],
    ["## Checks\n- [ ] Docs", /^.+close.*\n\n## Checks\n- \[ \] Docs/],
  ])("puts the summary in the template %j", (template, expected) => {
    expect(draft(template)).toMatch(expected);
    expect(draft(template).replace("\n\nCloses #4\n\n", "")).not.toMatch(ACTIVE);
  });

  test("gets a new receipt in place of the last, within the host's limit", () => {
    const findings = Array(500).fill({ code: "x", severity: "note", message: "$& long ".repeat(400) });
    const long = withReceipt(`Mine.\n\n${draft("")}`, receipt({ findings }));
    expect(long.length).toBeLessThan(65_536);
    expect(withReceipt(long, receipt())).toBe(withReceipt(`Mine.\n\n${draft("")}`, receipt()));
    const released = withReceipt("## Forge: pass\n\nOld.\n\nForge-Epic: E1", receipt());
    expect(released).toMatch(/^<!-- forge:receipt -->(?!.*Old).*-->\n\nForge-Epic: E1$/s);
  });
});
