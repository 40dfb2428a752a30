import { expect, test } from "vitest";
import { graphOf } from "../../../support/graph.ts";

const outlineOf = async (path, text) => (await graphOf({ [path]: text })).outlines.get(path);
const shown = ({ kind, owner, name, value, exported }) =>
  `${exported ? "+" : "-"}${kind} ${owner ? `${owner}.` : ""}${name}${value ? `=${value}` : ""}`;

const CASES = {
  "a.py": {
    text: `# café\nLIMIT = 1_000\nclass Color(str, Enum):\n    RED = 'red'\nclass Shop:\n    @property\n    def total(self) -> int:\n        local = 1\n        match self.c:\n            case Color.RED | "blue": pass\n            case _: pass\ndef _hidden(): pass\n`,
    symbols: `+constant LIMIT=1000, +type Color, +member Color.RED="red", +type Shop, +function Shop.total, -function _hidden`,
    signature: "def total(self) -> int:",
    cases: ["Color.RED", '"blue"'],
  },
  "a.ts": {
    text: `// café\nexport const LIMIT = 1_000;\nexport enum Color { Red = "red", Blue }\ntype Mode = "on" | "off";\nexport class Shop { total(): number { const local = 1; switch (this.c) { case Color.Red: case 'blue': break; default: } } private hide() {} }\nconst late = (a) => { return a };\nexport { late };\n`,
    symbols: `+constant LIMIT=1000, +type Color, +member Color.Red="red", +member Color.Blue, -type Mode, -member Mode.on="on", -member Mode.off="off", +type Shop, +function Shop.total, -function Shop.hide, +function late`,
    signature: "total(): number",
    cases: ["Color.Red", '"blue"'],
  },
  "a.go": {
    text: `// café\npackage a\nconst Limit = 1_000\ntype Color int\nconst (\n\tRed Color = iota\n\tBlue\n)\nfunc (s *Shop) total() int {\n\tvar local = 1\n\tswitch s.c {\n\tcase Red, "blue":\n\tdefault:\n\t}\n}\n`,
    symbols: `+constant Limit=1000, +type Color, +member Color.Red, +member Color.Blue, -function Shop.total`,
    signature: "func (s *Shop) total() int",
    cases: ["Red", '"blue"'],
  },
  "a.rs": {
    text: `// café\npub const LIMIT: u32 = 1_000u32;\npub enum Color { Red, Blue(u8) }\nimpl<T> Shop<T> { pub fn total(&self) -> u32 { const LOCAL: u8 = 1; match self.c { b @ Color::Blue(_) | &"blue" => 1, other => 2 } } }\nfn hidden() {}\n`,
    symbols: `+constant LIMIT=1000, +type Color, +member Color.Red, +member Color.Blue, +function Shop.total, -function hidden`,
    signature: "pub fn total(&self) -> u32",
    cases: ["Color::Blue", '"blue"'],
  },
  "Shop.java": {
    text: `// café\npublic class Shop {\n  static final long LIMIT = 1_000L;\n  int count = 0;\n  enum Color { RED("red"), BLUE }\n  public int total() { switch (c) { case RED, "blue" -> {} default -> {} } }\n  private void hide() {}\n}\n`,
    symbols: `+type Shop, +constant Shop.LIMIT=1000, +type Shop.Color, +member Color.RED="red", +member Color.BLUE, +function Shop.total, -function Shop.hide`,
    signature: "public int total()",
    cases: ["RED", '"blue"'],
  },
  "a.cpp": {
    text: `// café\n#define NAME "shop"\nnamespace n {\nconstexpr int kLimit = 1'000;\nenum class Color { Red = 1, Blue };\nclass Shop { void hide(); public: int size(); };\nint Shop::total() { int local = 1; switch (c) { case Color::Red: case 2: break; default: break; } }\nstatic void hidden() {}\n}\n`,
    symbols: `+constant NAME="shop", +constant kLimit=1000, +type Color, +member Color.Red=1, +member Color.Blue, +type Shop, -function Shop.hide, +function Shop.size, +function Shop.total, -function hidden`,
    signature: "int Shop::total()",
    cases: ["Color::Red", "2"],
  },
};

test.each(Object.entries(CASES))("the outline of %s", async (path, { text, symbols, signature, cases }) => {
  const outline = await outlineOf(path, text);
  expect(outline.symbols.map(shown).join(", ")).toBe(symbols);
  expect(outline.symbols.find(({ name }) => name === "total").signature).toBe(signature);
  expect(outline.switches).toMatchObject([{ cases: cases.map((label) => ({ label })), hasDefault: true }]);
  expect(await outlineOf(path, `\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(outline);
});

test("CommonJS exports count", async () => {
  const { symbols } = await outlineOf(
    "a.js",
    "function a() {}\nfunction b() {}\nexports.c = () => 1;\nmodule.exports = { a };",
  );
  expect(symbols.map(shown)).toEqual(["+function a", "-function b", "+function c"]);
});

test("a file with a syntax error keeps what can be read", async () => {
  expect((await outlineOf("a.py", "def good(): pass\ndef bad(:\n")).symbols[0].name).toBe("good");
});
