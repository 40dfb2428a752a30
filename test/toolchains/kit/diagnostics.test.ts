import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runProcess } from "forge-agent";
import { inspectCommand, readDiagnostics } from "forge-agent/kit";
import { expect, test } from "vitest";
import { tempFolder } from "../../support/project.ts";

const dir = tempFolder();
const place = { dir, tree: { has: (path) => path === "src/a b.x" } };

test.each([
  "src/a b.x:3: too long",
  "./src/a b.x:3:9: too long\r\nFound 1 error.",
  `\u001b[1m${dir}/src/a b.x\u001b[0m:3:9 too long\n${dir}/src/a b.x:1:1: note: declared here`,
  "src/a b.x(3,9): too long",
  "[ERROR] src/a b.x:[3,9] too long",
  "too long\n  --> src/a b.x:3:9\n   |",
  `${dir}/src/a b.x\n  3:9  too   long\n`,
  "/elsewhere/b.x:1: not ours\nsrc/a b.x:3: too long",
])("reads %j", (output) => {
  expect(readDiagnostics(output, place)).toEqual([{ file: "src/a b.x", line: 3, message: "too long" }]);
});

const inspect = (lint, paths = []) =>
  inspectCommand({ ...place, commands: { lint }, run: (command) => runProcess(command, { cwd: dir }) }, "lint", paths);

test.each([
  ["echo 'src/a b.x:1: hint'", []],
  ["echo 'src/a b.x:7: same as line 2'; false", [{ file: "src/a b.x", line: 7, message: "same as line N" }]],
  ["echo 'Would reformat: src/a b.x'; false", [{ file: "src/a b.x", message: "Would reformat" }]],
  ["false", [{ message: "it fails" }]],
])("judges the command %s", async (command, diagnostics) => {
  expect((await inspect(command)).diagnostics).toEqual(diagnostics);
});

test("counts a file that the command rewrites", async () => {
  writeFileSync(join(dir, "b.x"), "old");
  expect((await inspect("echo new > b.x", ["b.x"])).diagnostics).toEqual([
    { file: "b.x", message: "it rewrites this file" },
  ]);
});

test("lists a missing program as not checked", async () => {
  expect((await inspect("no-such-linter")).skipped).toMatch(/not on PATH/);
});
