import { expect, test } from "vitest";
import { formatOwnLines } from "../../../quality/format/own-lines.ts";

/** A line that starts with "+" is the worker's. */
function own(marked, formatted, formattedBase) {
  const lines = marked.split("\n");
  const changedLines = lines.flatMap((line, at) => (line.startsWith("+") ? at + 1 : []));
  return formatOwnLines({ text: marked.replace(/^\+/gm, ""), changedLines, formatted, formattedBase });
}

test("new code is formatted right beside old code that isn't", () => {
  const base = "def old(a, b):\n    return a + b\n";
  const formatted = `${base}\n\ndef new(a):\n    return "x"\n`;
  expect(own("def old(a,b): return a+b\n+def new( a ): return 'x'\n", formatted, base)).toBe(
    'def old(a,b): return a+b\n\n\ndef new(a):\n    return "x"\n',
  );
});

test("an old line that was in order follows the worker's column", () => {
  const base = "var x = 1\n\ntype T struct {\n\tA int\n}\n";
  const formatted = "var x = 1\n\ntype T struct {\n\tA    int\n\tLong int\n}\n";
  expect(own("var x=1\n\ntype T struct {\n\tA int\n+Long int\n}\n", formatted, base)).toBe(
    formatted.replace("x = 1", "x=1"),
  );
});

test("a line among others that are indented in another way stays as they are", () => {
  const marked = "function f() {\n    a();\n+    b( 1 );\n    c();\n}\n";
  const base = "function f() {\n  a();\n  c();\n}\n";
  expect(own(marked, base.replace("  c", "  b(1);\n  c"), base)).toBe(marked.replace("+", ""));
});

test("a file keeps its line endings", () => {
  expect(own("a=1\r\n+b=2\r\n", "a = 1\nb = 2\n", "a = 1\n")).toBe("a=1\r\nb = 2\r\n");
});
