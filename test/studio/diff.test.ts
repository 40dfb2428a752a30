import { Repository } from "forge-agent";
import { expect, test } from "vitest";
import { readDiff } from "../../dist/studio/diff.js";
import { Project } from "../support/project.ts";

async function diffOf(before, after, receiptFor = () => undefined) {
  const project = new Project(before);
  const head = project.commit(after);
  const files = await readDiff(await Repository.open(project.root), `${head}^`, head, receiptFor(project));
  return files.flat().filter(({ kind }) => kind !== "file" && kind !== "info");
}

test.each([
  ["LF to CRLF", "a\n", "a\r\n", ["Line endings change from LF to CRLF.", "-a", "+a<U+000D>"]],
  ["CRLF to LF", "a\r\n", "a\n", ["Line endings change from CRLF to LF.", "-a<U+000D>", "+a"]],
  ["one CRLF more", "a\n", "a\nb\r\n", ["Line endings change from LF to CRLF and LF.", " a", "+b<U+000D>"]],
  ["CRLF throughout", "a\r\nb", "a\r\nc", ["These lines end in CRLF.", " a", "-b", "+c"]],
  ["a lone CR among CRLF", "a\r\n", "#\rb\r\n", ["These lines end in CRLF.", "-a", "+#<U+000D>b"]],
  ["a line separator", "a\n", "//\u2028b\n", ["-a", "+//<U+2028>b"]],
  ["a line that looks like a header", "-- a\n", "++ b\n", ["--- a", "+++ b"]],
])("a diff shows %s", async (_, before, after, lines) => {
  expect((await diffOf({ f: before }, { f: after })).map(({ text }) => text)).toEqual(lines);
});

test("lines that never ran are marked, except in a file that the receipt saw in another form", async () => {
  const receiptFor = (project) => {
    project.commit({ moved: "new\nx\n" });
    const unexecuted = ["a é", "moved"].map((file) => ({ file, lines: [[2, 2]] }));
    return { tree: project.git("rev-parse", "HEAD^{tree}"), unexecuted };
  };
  const lines = await diffOf({ "a é": "old\nend\n" }, { "a é": "one\ntwo\nend\n", moved: "x\ny\n" }, receiptFor);
  expect(lines.filter(({ neverRan }) => neverRan).map(({ text }) => text)).toEqual(["+two"]);
});

const BINARY = "\0\x01\x02\x03";

test.each([
  ["code that an attribute calls binary", { ".gitattributes": "f -diff\n", f: "a\n" }, "b\n", ["-a", "+b"]],
  ["code with a NUL", { f: "a\n" }, "run(); // a comment with \0\n", ["-a", "+run(); // a comment with <U+0000>"]],
  ["code that replaces a binary", { f: BINARY }, "b\n", ["+b"]],
  ["no binary that an attribute calls text", { ".gitattributes": "f diff\n", f: BINARY }, `${BINARY}\n`, []],
  ["no oversize text", { f: "a\n" }, "b\n".repeat(1_000_001), ["-a"]],
])("a diff shows %s", async (_, before, after, lines) => {
  expect((await diffOf(before, { f: after })).map(({ text }) => text)).toEqual(lines);
});

test("a binary file is named, and its name stays on one line", async () => {
  const project = new Project({ f: BINARY });
  const head = project.commit({ f: `${BINARY}\n`, "g\n+h": BINARY });
  const diff = await (await Repository.open(project.root)).diff(`${head}^`, head);
  expect(diff.split("\n")).toEqual([
    "diff --git a/f b/f",
    "Binary files a/f and b/f differ",
    'diff --git "a/g\\n+h" "b/g\\n+h"',
    "new file mode 100644",
    'Binary files /dev/null and "b/g\\n+h" differ',
  ]);
});
