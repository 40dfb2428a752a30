import { parse } from "forge-agent/kit";
import { describe, expect, test } from "vitest";
import { splice } from "#kit";
import dialect from "../../../toolchains/typescript/source/dialect.ts";
import { isPlainScript } from "../../../toolchains/typescript/source/node-test-files.ts";

const rootOf = (text) => parse("a.test.ts", text);

test.each([
  ['describe("a", () => { it("b (c)", () => {}) })', "f > a > b (c)", ""],
  ['describe("a", () => { it("b", () => {}) })', "f > other > b", undefined],
  ['it("adds", () => {})', "f > it adds", undefined],
  ["it('it\\'s', () => {})", "f > it's", ""],
  ['it.each(rows)("takes %i and $name", () => {})', "f > takes 3 and x", "3,x"],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is source text
  ["describe(Parser.name, () => { test.serial(`reads ${kind}`, macro) })", "f > Parser > reads csv", "Parser,csv"],
])("in %s, the id %j has the parameters %j", (text, id, rest) => {
  expect(dialect.restOf(dialect.tests(rootOf(text))[0], id)).toBe(rest);
});

describe("a wrong expectation", () => {
  const wrong = (body) => {
    const [before, after] = ['import { ok } from "node:assert"; test("a", async (t) => { ', " })"];
    const root = rootOf(before + body + after);
    const [first] = dialect.expectations(dialect.tests(root)[0], root);
    return first && splice(before + body + after, [first]).slice(before.length, -after.length);
  };
  test.each([
    ["assert.equal(f(), 3)", "assert.equal(f(), 40)"],
    ['assert.strictEqual("é", f())', 'assert.strictEqual("é~wrong~", f())'],
    ["t.deepEqual(f(), [1])", 't.deepEqual(f(), ["~wrong~", 1])'],
    ["ok(f())", "ok(!(f()))"],
    ["assert.throws(() => f(), TypeError)", "assert.throws(() => {}, TypeError)"],
    ["expect(f()).toEqual({ a })", "expect(f()).toEqual({ forgeWrong: 1,  a })"],
    ["expect(f()).to.deep.equal(wanted)", 'expect(f()).to.deep.equal("~wrong~")'],
    ["f().should.equal(3)", "f().should.equal(40)"],
    ["await expect(f()).resolves.toBe(3)", "await expect(f()).resolves.toBe(40)"],
    ["expect(f()).toBeNull()", "expect(f()).not.toBeNull()"],
    ["expect(f()).toBeInTheDocument()", "expect(f()).not.toBeInTheDocument()"],
    ['expect(f()).toHaveClass("a")', 'expect(f()).not.toHaveClass("a")'],
    ["expect(f()).not.toBeDisabled()", "expect(f()).toBeDisabled()"],
    ["expect(f()).not.toBe(3)", "expect(f()).toBe(3)"],
    ["await expect(f()).resolves.toBeVisible()", "await expect(f()).resolves.not.toBeVisible()"],
    ["expect(f()).to.be.true", "expect(f()).to.be.not.true"],
    ["f().should.exist", "f().should.not.exist"],
  ])("for %s", (body, edited) => expect(wrong(body)).toBe(edited));
  test.each([
    "expect(f()).to.not.be.true",
    "expect(f()).toBeNull",
    "await expect(f()).toBeVisible()",
    "expect(f()).resolves.toBe(3)",
    "expect(f()).toMatchSnapshot()",
    "assert.notEqual(f(), 3)",
    "if (x) assert.equal(f(), 3)",
    "for (const x of xs) assert.equal(f(x), 3)",
    "try { assert.equal(f(), 3) } catch {}",
    "later(() => assert.equal(f(), 3))",
    "if (x) return; assert.equal(f(), 3)",
    "f()?.should.equal(3)",
    "money.equals(a, 3)",
  ])("is not made of %s, which might still pass", (body) => expect(wrong(body)).toBeUndefined());
});

describe("an old test's imports", () => {
  const relinked = (text, renames) =>
    splice(
      text,
      dialect.relink(rootOf(text), "test/a.test.ts", { names: new Map(), files: new Map(), moved: [], ...renames }),
    );
  test.each([
    ['import a from "../src/a.js"', 'import a from "../lib/b.js"'],
    ['const a = require("../src/a")', 'const a = require("../lib/b")'],
    ['vi.mock("../src/a.ts")', 'vi.mock("../lib/b.ts")'],
    ['import a from "./src/a.js"', 'import a from "./src/a.js"'],
  ])("follow a file: %s", (text, now) =>
    expect(relinked(text, { files: new Map([["src/a.ts", "lib/b.ts"]]) })).toBe(now),
  );
  test.each([
    ['import { f as h, g } from "../a.js";', 'import { f as h } from "../b.js"; import {  g } from "../a.js";'],
    ['const { f } = require("../a");', 'const { f } = require("../b"); '],
  ])("follow a function: %s", (text, now) =>
    expect(relinked(text, { moved: [{ name: "f", from: "a.js", to: "b.js" }] })).toBe(now),
  );
});

describe("under the original tests", () => {
  const merged = (path, before, after) => dialect.mergeRunner({ path, before, after });
  test("package.json has the head's dependencies and build, and the base's test scripts and runner config", () => {
    const base = {
      scripts: { test: "npm run build && run-s test:*", "test:unit": "jest", build: "tsc" },
      jest: { bail: 1 },
    };
    const scripts = { ...base.scripts, "test:unit": "jest a", pretest: "x", postinstall: "y", build: "tsup" };
    const head = { dependencies: { ms: "2" }, scripts, jest: {}, mocha: {} };
    expect(JSON.parse(merged("package.json", JSON.stringify(base), JSON.stringify(head)))).toEqual({
      dependencies: { ms: "2" },
      scripts: { ...base.scripts, build: "tsup" },
      jest: { bail: 1 },
    });
  });
  test("a package.json with only a new version stays as it is", () => {
    expect(merged("package.json", '{"version":"1"}', '{"version":"2"}')).toBe('{"version":"2"}');
  });
  test("a Vite config stays the head's until it speaks of tests", () => {
    const [before, after] = ["export default {}", "export default { plugins: [react()] }"];
    expect(merged("vite.config.ts", before, after)).toBe(after);
    expect(merged("vite.config.ts", before, "export default { test: { exclude } }")).toBeUndefined();
  });
});

test("mutants break values and conditions, and leave types alone", () => {
  const text = "function f(a: 1 | true) { if (a) return a + 2 }";
  expect(dialect.mutations(rootOf(text)).map((mutation) => mutation.text)).toEqual(["-", "3", "(!((a)))"]);
});

test.each([
  ['const a = require("a"); a.f = () => 1', 1],
  ["beforeEach(() => {})", 1],
  ['it("a", () => { const o = {}; o.x = 1 })', 0],
  ['import "vitest"; globalThis.x = 1', 0],
])("%s reaches other files in %i places", (text, count) =>
  expect(dialect.globalSideEffects(rootOf(text))).toHaveLength(count),
);

test.each([
  ['import assert from "node:assert"; assert.ok(f())', true],
  ["", false],
  ['const assert = require("assert")', false],
  ['import assert from "node:assert"; import test from "node:test"; test("a", () => assert.ok(f()))', false],
])("%j counts as one test: %s", (text, counts) => expect(isPlainScript("a.test.js", text)).toBe(counts));
