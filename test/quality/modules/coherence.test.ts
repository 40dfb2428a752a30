import { describe, expect, test } from "vitest";
import { newDisagreements } from "../../../dist/quality/modules/coherence-auditor.js";
import { findSwitchProblems } from "../../../dist/quality/modules/vocabulary/vocabulary-checker.js";
import { graphOf } from "../../support/graph.ts";

async function judged(check, before, edits) {
  const changed = new Map(Object.keys(edits).map((path) => [path, path]));
  const findings = check({ base: await graphOf(before), head: await graphOf({ ...before, ...edits }), changed });
  return findings.map(({ code, severity }) => `${severity} ${code}`);
}

describe("coherence-auditor", () => {
  const CONSTANTS = {
    py: (value) => `MAX_PLAYERS = ${value}`,
    ts: (value) => `export const MAX_PLAYERS = ${value};`,
    go: (value) => `package p\nconst MaxPlayers = ${value}`,
    rs: (value) => `pub const MAX_PLAYERS: u8 = ${value};`,
    java: (value) => `public class Rules { public static final int MAX_PLAYERS = ${value}; }`,
    h: (value) => `#define MAX_PLAYERS ${value}\n`,
  };
  test.each(Object.entries(CONSTANTS))("a constant in %s", async (extension, declare) => {
    const [one, other] = [`lobby/rules.${extension}`, `match/rules.${extension}`];
    const after = (before, edits) => judged(newDisagreements, before, edits);
    expect(await after({ [one]: declare(4) }, { [other]: declare(8) })).toEqual(["review constant_disagrees"]);
    expect(await after({ [one]: declare(4), [other]: declare(4) }, { [one]: declare(8) })).toHaveLength(1);
    expect(await after({ [one]: declare(4) }, { [other]: declare("0x4") })).toEqual([]);
    expect(await after({ [one]: declare(4), [other]: declare(8) }, { [other]: declare(9) })).toEqual([]);
  });

  const suit = (...cases) => `export enum Suit { ${cases} }`;
  test.each([
    [
      "sets that drift",
      { "a/s.ts": suit("A", "B", "C") },
      { "b/s.rs": "pub enum Suit { A, B, D }" },
      ["review cases_disagree"],
    ],
    ["sets that only share a name", { "a/s.ts": suit("A", "B") }, { "b/s.ts": suit("C", "D") }, []],
    ["one set in another order", { "a/s.ts": suit("A", "B") }, { "b/s.ts": suit("B", "A") }, []],
    [
      "each package's own timeout",
      { "a/x.py": "READ_TIMEOUT = 1" },
      { "b/x.py": "READ_TIMEOUT = 2" },
      ["note constant_disagrees"],
    ],
    ["private constants", { "a/x.py": "_MAX_SEATS = 1" }, { "b/x.py": "_MAX_SEATS = 2" }, []],
    ["an override", { "a.py": "class A:\n  MAX_SEATS = 1" }, { "b.py": "class B(A):\n  MAX_SEATS = 2" }, []],
    ["platforms", { "a/x_linux.go": CONSTANTS.go(1) }, { "a/x_windows.go": CONSTANTS.go(2) }, []],
    ["a test's own value", { "a/x.py": CONSTANTS.py(1) }, { "tests/x.py": CONSTANTS.py(2) }, []],
  ])("%s", async (_, before, edits, expected) =>
    expect(await judged(newDisagreements, before, edits)).toEqual(expected),
  );
});

describe("vocabulary-checker", () => {
  const lines = (names, line) => names.map(line).join("\n");
  const LANGUAGES = {
    py: [
      (names) => `class Light(Enum):\n${lines(names, (name) => `  ${name} = "${name}"`)}`,
      (names) => `def f(x):\n  match x:\n${lines(names, (name) => `    case Light.${name}: go()`)}`,
    ],
    ts: [
      (names) => `export type Light = ${names.map((name) => `"${name}"`).join(" | ")};`,
      (names) => `function f(x) { switch (x) {\n${lines(names, (name) => `case "${name}": return go();`)}\n} }`,
    ],
    go: [
      (names) => `package p\nconst (\n${lines(names, (name) => `Light${name} = "${name}"`)}\n)`,
      (names) => `package p\nfunc f(x string) {\nswitch x {\n${lines(names, (name) => `case "${name}": run()`)}\n}\n}`,
    ],
    rs: [
      (names) => lines(names, (name) => `pub const LIGHT_${name}: &str = "${name}";`),
      (names) => `fn f(x: &str) { match x {\n${lines(names, (name) => `"${name}" => go(),`)}\n} }`,
    ],
    java: [
      (names) => `enum Light { ${names} }`,
      (names) =>
        `class U { void f(Light x) { switch (x) {\n${lines(names, (name) => `case ${name}: go(); break;`)}\n} } }`,
    ],
    cpp: [
      (names) => `enum class Light { ${names} };`,
      (names) => `void f(Light x) { switch (x) {\n${lines(names, (name) => `case Light::${name}: go(); break;`)}\n} }`,
    ],
  };
  const ALL = ["GREEN", "AMBER", "PURPLE"];
  test.each(Object.entries(LANGUAGES))("in %s", async (extension, [declare, use]) => {
    const [family, user] = [`light.${extension}`, `use.${extension}`];
    const after = (before, edits) => judged(findSwitchProblems, { [family]: declare(ALL), ...before }, edits);
    expect(await after({}, { [user]: use(ALL) })).toEqual([]);
    expect(await after({}, { [user]: use(["GREEN", "AMBER", "PRUPLE"]) })).toEqual(["review case_misspelled"]);
    expect(await after({}, { [user]: use(["GREEN", "AMBER"]) })).toEqual(["review case_missing"]);
    expect(await after({ [user]: use(ALL) }, { [family]: declare([...ALL, "BLUE"]) })).toEqual(["review case_missing"]);
    // An old gap, a switch that picks one member, and a member that only counts the others are no faults of the change.
    expect(await after({ [user]: use(["GREEN", "AMBER"]) }, { [user]: `\n${use(["GREEN", "AMBER"])}` })).toEqual([]);
    expect(await after({}, { [user]: use(["GREEN"]) })).toEqual([]);
    expect(await after({ [user]: use(ALL) }, { [family]: declare([...ALL, "COUNT"]) })).toEqual([]);
  });

  test.each([
    ["a default", 'switch (x) {\ncase "GREEN": go();\ncase "AMBER": go();\ndefault: }', []],
    [
      "a fallback after it",
      'switch (x) {\ncase "GREEN": return 1;\ncase "AMBER": return 2; }\nreturn 0;',
      ["note case_missing"],
    ],
    ["another vocabulary", 'switch (x) {\ncase "GREEN": go();\ncase "AMBER": go();\ncase "tea": go(); }', []],
  ])("a switch with %s", async (_, body, expected) => {
    const before = { "light.ts": LANGUAGES.ts[0](ALL) };
    expect(await judged(findSwitchProblems, before, { "use.ts": `function f(x) { ${body} }` })).toEqual(expected);
  });
});
