import { parse } from "forge-agent/kit";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { splice } from "#kit";
import dialect from "../../../toolchains/rust/dialect.ts";
import { readCrate } from "../../../toolchains/rust/targets.ts";

function wired(body, attributes = "#[test]") {
  const text = `${attributes}\nfn a() { ${body} }`;
  const root = parse("a.rs", text);
  const [first] = dialect.expectations(dialect.tests(root, "a.rs")[0], root);
  return first && splice(text, [first]);
}

test.each([
  ['assert_eq!(f("é", 1), 5u8);', "42u8"],
  ['assert_eq!(Ok(vec!["a"]), f());', '"a~wrong~"'],
  ["assert_eq!(f(1), g(2));", "assert_eq!(0, 37)"],
  ["assert!(f())", "assert!(0 == 37)"],
])("the tripwire makes %j wrong", (body, wrong) => expect(wired(body)).toContain(wrong));

test.each([
  ["for n in f() { assert_eq!(n, 5); }"],
  ["if g() { return; } assert_eq!(f(), 5);"],
  ["let _ = catch_unwind(|| { assert_eq!(f(), 5); });"],
  ["assert_eq!(f(), 5);", "#[test]\n#[should_panic]"],
])("the tripwire leaves %j, which may rightly pass", (body, attributes) =>
  expect(wired(body, attributes)).toBeUndefined(),
);

const withoutTests = (text) =>
  splice(
    text,
    dialect.inlineTests(parse("a.rs", text)).map((block) => ({ ...block, text: "" })),
  ).trim();

test.each([
  ["fn f() {}\n#[cfg(all(test, unix))]\n// why\nmod checks { fn g() {} }", "fn f() {}"],
  ["fn f() {}\n#[tokio::test]\nasync fn g() {}", "fn f() {}"],
  ["impl A { #[cfg(test)] fn g() {} }", "impl A {  }"],
  ["macro_rules! assert_eq { () => {} }\nuse a::b as assert;", ""],
  ["/// é\r\n/// ```\r\n/// f();\r\n/// ```\r\npub fn f() {}", "/// é\r\npub fn f() {}"],
  ["//! ```no_run\n//! f();\n//! ```\nfn f() {}", "fn f() {}"],
])("the test code of %j is found", (text, rest) => expect(withoutTests(text)).toBe(rest));

test.each([
  "#[cfg(not(test))]\nfn f() {}",
  "#[cfg(any(test, unix))]\nfn f() {}",
  "/// ```text\n/// a\n/// ```\nfn f() {}",
])("%j is the product's", (text) => expect(withoutTests(text)).toBe(text));

test("the original tests keep the head's dependencies and the base's switches", async () => {
  const before = '[package]\nname = "a"\n[dev-dependencies]\nold = "1"\n';
  const after =
    '[package]\nname = "a"\nautotests = false\n[lib]\ndoctest = false\n[dependencies]\nnew = "1"\n[[test]]\nname = "t"\n';
  expect(parseToml(await dialect.mergeRunner({ path: "Cargo.toml", before, after }))).toEqual({
    package: { name: "a" },
    lib: {},
    dependencies: { new: "1" },
    "dev-dependencies": { old: "1" },
  });
});

test("a manifest that only gains a dependency needs no second run", async () => {
  const before = '[package]\r\nname = "a"\r\n';
  const after = `${before}[dev-dependencies]\r\nnew = "1" # why\r\n`;
  expect(await dialect.mergeRunner({ path: "Cargo.toml", before, after })).toBe(after);
});

test("a test's place follows the crate's modules", async () => {
  const files = {
    "src/lib.rs": 'mod a;\n#[path = "odd.rs"]\nmod b;',
    "src/a.rs": "mod inner { mod c; }",
    "src/a/inner/c/mod.rs": "\nfn deep() {}",
    "src/odd.rs": "mod tests {\n\nfn t() {} }",
  };
  const tree = {
    has: (path) => path in files,
    blobId: (path) => files[path],
    readAll: (paths) => paths.map((path) => files[path]),
  };
  const { placeOf } = await readCrate(tree, "src/lib.rs");
  expect(["a::inner::c::deep", "b::tests::t", "a::made::by_macro"].map(placeOf)).toEqual([
    { file: "src/a/inner/c/mod.rs", line: 2 },
    { file: "src/odd.rs", line: 3 },
    { file: "src/a.rs" },
  ]);
});
