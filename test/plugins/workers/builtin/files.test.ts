import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { runProcess } from "forge-agent";
import { expect, test, vi } from "vitest";
import { Toolbox } from "../../../../plugins/workers/builtin/toolbox.ts";
import { replaceExactly } from "../../../../plugins/workers/builtin/tools/edit.ts";
import { fileTools } from "../../../../plugins/workers/builtin/tools/files.ts";
import { checkSyntax } from "../../../../plugins/workers/builtin/tools/syntax.ts";
import { Project, tempFolder, testWith } from "../../../support/project.ts";

function folderWith(files, limit = 2000) {
  const root = tempFolder("my földer");
  Project.prototype.write.call({ root }, files);
  const toolbox = new Toolbox(
    fileTools({ root, sandbox: { hidden: [join(root, ".env")], readable: [] } }, limit, runProcess),
    limit,
  );
  const call = async (name, input) => (await toolbox.call(`${name}_file`, input)).content;
  return { root, call, text: (path) => readFileSync(join(root, path), "utf8") };
}
const edited = (text, old_string, new_string, replace_all) =>
  replaceExactly(Buffer.from(text, "latin1"), { old_string, new_string, replace_all }).bytes.toString("latin1");

test.each([
  ["CRLF", "a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\nc\r\n"],
  ["CRLF, within a line", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["mixed endings", "a\r\nb\nc\r\nd\n", "a\nb\nc\n", "a\nb\nC\n", "a\r\nb\nC\r\nd\n"],
  ["a BOM and Latin-1", "\xef\xbb\xbfa \xe9 b", "b", "é", "\xef\xbb\xbfa \xe9 \xc3\xa9"],
  ["dollars in the new text", "a b", "a", "$& $1 $$", "$& $1 $$ b"],
])("an edit keeps every byte that it doesn't touch: %s", (_, text, old, replacement, expected) => {
  expect(edited(text, old, replacement)).toBe(expected);
});

test("whatever bytes lie around an edit stay as they are", () => {
  const bytes = fc.uint8Array().map((array) => Buffer.from(array).toString("latin1"));
  const keeps = (head, tail) => edited(`${head}<<old>>${tail}`, "<<old>>", "new") === `${head}new${tail}`;
  fc.assert(fc.property(bytes, bytes, keeps), { seed: 1 });
});

test("an edit is exact: no near match, and no guess between two", () => {
  expect(() => edited("\tif  x:\n", "    if x:", "y")).toThrow(/not in the file/);
  expect(() => edited("aaa", "aa", "b")).toThrow(/2 times/);
  expect(edited("a\r\na\r\n", "a\n", "b\n", true)).toBe("b\r\nb\r\n");
});

test("a file that exists must be read before any tool changes it, and again after another has", async () => {
  const { root, call, text } = folderWith({ "a.sh": "\ufeffone\r\n" });
  chmodSync(join(root, "a.sh"), 0o755);
  const edit = { path: "a.sh", old_string: "one", new_string: "two" };
  expect(await call("write", { path: "a.sh", content: "x" })).toMatch(/^Error.*Read it/);
  expect(await call("edit", edit)).toMatch(/^Error.*Read it/);
  expect(await call("read", { path: "./a.sh" })).toBe("1\tone\n");
  expect(await call("edit", edit)).toBe("Edited a.sh.");
  await call("write", { path: "a.sh", content: "three\nfour\n" });
  expect([text("a.sh"), statSync(join(root, "a.sh")).mode & 0o777]).toEqual(["\ufeffthree\r\nfour\r\n", 0o755]);
  writeFileSync(join(root, "a.sh"), "the user's line");
  expect(await call("write", { path: "a.sh", content: "x" })).toMatch(/changed since you read it/);
  expect([text("a.sh"), readdirSync(root)]).toEqual(["the user's line", ["a.sh"]]);
});

test("no path and no link leads out of the folder, or to what is hidden in it", async () => {
  const outside = tempFolder("outside");
  writeFileSync(join(outside, "note"), "private");
  const { root, call, text } = folderWith({ ".env": "KEY=1", ".git/config": "", "in/a": "inside" });
  const links = {
    out: outside,
    file: join(outside, "note"),
    dangling: join(outside, "new"),
    env: ".env",
    near: "in/a",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  const refused = [
    "../x",
    join(outside, "note"),
    "out/note",
    "out/deep/new",
    "file",
    "dangling",
    ".env",
    "env",
    ".git/config",
  ];
  for (const path of refused)
    for (const name of ["read", "write"])
      expect(await call(name, { path, content: "x" }), path).toMatch(
        /^Error: .*(outside the working folder|private to|git's own)/,
      );
  expect(readdirSync(outside)).toEqual(["note"]);
  await call("read", { path: "near" });
  await call("write", { path: join(root, "near"), content: "changed" });
  await call("write", { path: "..dots/new", content: "" });
  expect([text("in/a"), existsSync(join(root, "..dots/new"))]).toEqual(["changed", true]);
});

test("in the home folder itself, its dot files stay private", async () => {
  const { root, call } = folderWith({ ".ssh/config": "", "app/.gitignore": "dist" });
  vi.stubEnv("HOME", root);
  const answers = [await call("read", { path: ".ssh/config" }), await call("read", { path: "app/.gitignore" })];
  vi.unstubAllEnvs();
  expect(answers).toEqual([expect.stringContaining("private"), "1\tdist\n"]);
});

test("what is cut says so, and how to read the rest; what isn't text is refused", async () => {
  const { root, call } = folderWith({
    long: "line\n".repeat(1000),
    wide: "x".repeat(2500),
    image: Buffer.from([1, 0, 2]),
  });
  const next = Number((await call("read", { path: "long" })).match(/of 1000. Read on with offset (\d+)/)[1]);
  expect(await call("read", { path: "long", offset: `${next}`, limit: 1 })).toMatch(new RegExp(`^${next}\tline\n\\[`));
  expect(await call("read", { path: "wide", limit: null })).toContain("500 more characters");
  expect(await call("read", { path: "image" })).toMatch(/not UTF-8 text/);
  execFileSync("mkfifo", [join(root, "pipe")]);
  expect(await call("read", { path: "pipe" })).toMatch(/not a plain file/);
});

test.each([
  ["a.py", "print(f'{a!r:>{w}}')\n"],
  ["a.tsx", 'export const A = () => <a href="?a=1&b=2">Tom & Jerry</a>;'],
  ["link.js", 'export const A = () => <a href="?a=1&b=2" />;'],
  ["types.ts", "export type * from './x';\ninterface A<in out T> { x: T }\nf<typeof import('y')>();"],
  ["settings.json", '{"url": "http://a/*", "b": [1,], /* c */}'],
  ["__init__.py", ""],
  ["a.ts", "const a = <T,>(x: T) => x satisfies T;\nconst s = '';\n"],
  ["a.jsx", "export const A = () => <b>{1}</b>;\n"],
  ["a.go", 'package a\nfunc F[T any](x T) string { return "" }\n'],
  ["a.rs", 'fn f() { let Some(x) = g() else { return }; let s = r""; }\n'],
  ["A.java", "record A(int x) {}\n"],
  ["a.cpp", "API_EXPORT class A FINAL { Q_OBJECT };\n"],
  ["tsconfig.json", "{ // comment\n}"],
])("valid %s gets no word about syntax", async (path, text) => {
  expect(await checkSyntax(path, undefined, text, runProcess)).toBe("");
});

test.each([
  ["a.py", "x = 1\ndef f(:\n    pass\n", /line 2/],
  ["a.js", "if (a) {\n  b();\n", /now has.*line 3/],
  ["a.go", "package a\nfunc F( {\n", /may have.*line 2/],
  ["a.ts", "let a: = 1;", /now has.*line 1/],
  ["a.d.ts", "export const a: = ;", /may have/],
  ["data.json", '{"a": ', /now has.*JSON/],
  ["package.json", '{"a": 1,}', /JSON/],
])("broken %s is told, unless it was broken before", async (path, content, error) => {
  expect(await folderWith({}).call("write", { path, content })).toMatch(error);
  expect(await checkSyntax(path, content, `${content}\n`, runProcess)).toBe("");
});

testWith("python3")("Python's own parser tells of bad indentation, and isn't sure of newer syntax", async () => {
  const warning = (text) => checkSyntax("a.py", undefined, text, runProcess);
  expect(await warning("def f():\nreturn 1\n")).toMatch(/now has.*line 2.*indent/);
  expect(await warning("type X[T = int] = list[T]\n")).not.toContain("now has");
});

test("a file is replaced only once all of it was read, but a claim at any time", async () => {
  const { call, text } = folderWith({ a: "1\n2\n3\n", wide: "x".repeat(2500), ".forge/completion.json": "{}" });
  const write = (path) => call("write", { path, content: "[]" });
  await call("read", { path: "wide" });
  await call("read", { path: "a", limit: 1 });
  await call("edit", { path: "a", old_string: "1", new_string: "one" });
  await call("read", { path: "a", offset: 2 });
  for (const path of ["a", "wide"]) expect(await write(path)).toMatch(/only a part.*edit_file/);
  expect(text("a")).toBe("one\n2\n3\n");
  await call("read", { path: "a", limit: 1 });
  for (const path of ["a", ".forge/completion.json"]) expect(await write(path)).toBe(`Wrote ${path}.`);
});

test("a file that isn't UTF-8 can be edited, and not rewritten with its accents lost", async () => {
  const { root, call } = folderWith({ "old.txt": Buffer.from("caf\xe9 one", "latin1") });
  await call("read", { path: "old.txt" });
  expect(await call("write", { path: "old.txt", content: "caf\ufffd two" })).toContain("Use edit_file");
  await call("edit", { path: "old.txt", old_string: "one", new_string: "two" });
  expect(readFileSync(join(root, "old.txt"), "latin1")).toBe("caf\xe9 two");
});
