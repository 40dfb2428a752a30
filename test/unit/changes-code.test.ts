import { expect, test } from "vitest";
import { changedCode } from "#shared";

const changes = (path, before, after) =>
  changedCode({ roleOf: () => "code" }, { files: [{ path, before, after }] }).length > 0;

test.each([
  ["a comment", "a.py", "def f():\n    return 1\n", "def f():\n    # One.\n    return 1\n", false],
  ["a docstring", "a.py", 'def f():\n    """A."""\n    return 1\n', 'def f():\n    """B."""\n    return 1\n', false],
  ["layout", "a.js", "const a = [1, 2];\n", "const a = [\n  1,\n  2\n];\n", false],
  ["a value", "a.js", "const a = [1, 2];\n", "const a = [1, 3];\n", true],
  ["text between escapes", "a.py", 'a = "\\n x \\n"\n', 'a = "\\n y \\n"\n', true],
  ["spaces in a pattern", "a.js", "a.split(/ /);\n", "a.split(/  /);\n", true],
  ["the block that a line is in", "a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", true],
  ["a new statement", "a.go", "package a\n", "package a\n\nvar b = 1\n", true],
  ["a file's first comment", "a.py", "", "# Empty.\n", false],
])("an edit of %s", (_, path, before, after, expected) => {
  expect(changes(path, before, after)).toBe(expected);
});
