import { expect, test } from "vitest";
import { findNewLines, findNewProblems } from "../../dist/quality/proof/shared/new-problems.js";

const tree = (...paths) => ({ has: (path) => paths.includes(path) });
const change = {
  base: tree("app/a.py", "app/b.ts", "app/old.py"),
  head: tree("app/a.py", "app/b.ts", "app/new.py"),
  files: [
    { path: "app/a.py", changedLines: [2] },
    { path: "app/new.py", movedFrom: "app/old.py", changedLines: [] },
  ],
};
const newLines = (head, base, options?) => findNewLines({ change, folder: "app", head, base }, options);

test("of two equal problems, the one on a changed line is new", () => {
  const at = (line) => ({ file: "app/a.py", line, message: "unused" });
  expect(findNewProblems(change, [at(2), at(9)], [at(8)])).toEqual([at(2)]);
});

test("an output's old lines are told from its new ones, whatever their positions and durations", () => {
  const head = "a.py:9: unused\na.py:12: unused\nb.ts(7,2): any\n  8:1  long\n2 errors in 0.31s";
  const base = "a.py:3: unused\nb.ts(1,1): any\n  2:5  long\n1 errors in 1.2s";
  expect(newLines(head, base)).toEqual(["a.py:12: unused", "2 errors in 0.31s"]);
  expect(newLines(head, base, { ignoreNumbers: true })).toEqual(["a.py:12: unused"]);
  expect(newLines("took 12 ms, line 4", "took 9 ms, line 3")).toEqual([]);
});

test("an old problem follows its file when that moves, and doesn't excuse another file's", () => {
  expect(newLines("./new.py:4: unused", "./old.py:4: unused")).toEqual([]);
  expect(newLines("./a.py:4: unused", "./old.py:4: unused")).toEqual(["./a.py:4: unused"]);
});
