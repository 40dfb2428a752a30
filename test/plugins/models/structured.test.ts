import { expect, test } from "vitest";
import { z } from "zod";
import { readStructured } from "#shared";
import { OpinionSchema, toFindings } from "../../../plugins/agents/opinion.ts";

const schema = z.object({ ok: z.boolean(), why: z.string().default("") });

test.each([
  ["plain", '{"ok": true}', ""],
  ["in a fence", 'Here:\n```json\n{"ok": true}\n```\nBye', ""],
  ["after prose with brackets", 'In f() { a[0] } see [1]. {"ok": true}', ""],
  ["beside an object that doesn't fit", '{"thought": "hm"}\n{"ok": true}', ""],
  ["given twice", '{"ok": true}{"ok": true}', ""],
  ["after thinking", '<think>{"ok": false}</think>{"ok": true}', ""],
  ["after thinking with no opening tag", 'Is it {"ok": false}, or {"ok</think>{"ok": true}', ""],
  ["that quotes the end of thinking", 'So {"ok": true, "why": "</think>"}', "</think>"],
  ["after its schema", '{"type": "object", "properties": {"ok": {}}}\n{"ok": true}', ""],
  ["before other data", '{"ok": true}\nIt prints {"sum": 3}, why: see f() { a[0] }', ""],
  ["with a trailing comma", '{"ok": true,\n}', ""],
  ["with a raw line break", '{"ok": true, "why": "a\nb"}', "a\nb"],
  ["with fences and commas in a string", 'So {"ok": true, "why": "``` ,} \\" {"}', '``` ,} " {'],
])("an answer %s is read", (_, reply, why) => {
  expect(readStructured(reply, schema)).toEqual({ value: { ok: true, why } });
});

test.each([
  ["prose", "Looks good to me!", /no complete JSON/],
  ["cut off", '{"ok": true, "why": "but the', /no complete JSON/],
  ["cut off around one that fits", '{"examples": [{"ok": true}], "ok": fal', /no complete JSON/],
  ["two that differ", '{"ok": false} or rather {"ok": true}', /several different/],
  ["wrong after an example", 'Like {"ok": true}. Mine: {"ok": false, "why": 1}', /expected string/],
  ["wrong before an example", 'Mine: {"ok": false, "why": 1}, like {"ok": true}', /expected string/],
  ["cut off after an example", 'Not {"ok": true} but {"o', /no complete JSON/],
  ["malformed after an example", 'Not {"ok": true} but {ok: false}', /no complete JSON/],
  ["wrapped after an example", 'Not {"ok": true} but {"mine": {"ok": false}}', /expected boolean/],
  ["only thought of", 'Maybe {"ok": true}? No.</think>\nRejected.', /no complete JSON/],
  ["in thinking that never ends", '<think>Maybe {"ok": true}', /no complete JSON/],
  ["of the wrong type", '{"ok": "yes"}', /expected boolean/],
])("an answer that is %s is not guessed at", (_, reply, fault) => {
  expect(readStructured(reply, schema).fault).toMatch(fault);
});

test("a stray object doesn't become an approval through the schema's defaults", () => {
  const review = z.object({ findings: z.array(z.string()).default([]) });
  expect(readStructured('It returns {} here. {"findings": ["bug"]}', review)).toEqual({ value: { findings: ["bug"] } });
  expect(readStructured("This is wrong: it returns {} for all input.", review).fault).toBeDefined();
  expect(readStructured('{"error": "I could not review this"}', review).fault).toBeDefined();
});

test.each([
  [true, "review"],
  [false, "note"],
  [undefined, "note"],
])("beside an approval, a finding with blocking: %s is a %s", (blocking, severity) => {
  const { value } = readStructured(
    JSON.stringify({ approve: true, findings: [{ message: "m", blocking }] }),
    OpinionSchema,
  );
  expect([value.approve, toFindings(value, "code")]).toMatchObject([!blocking, [{ severity }]]);
});
