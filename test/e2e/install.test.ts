import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWith, ROOT, SLOW, startForge, tempFolder } from "../support/project.ts";

test("the demo says that it is scripted, catches the lie, and lands", async () => {
  const { code, stdout } = await startForge(["demo"], { cwd: tempFolder(), env: { TMPDIR: tempFolder() } }).ended;
  expect(stdout).toMatch(/scripted.*false claim caught.*attempt 2.*done {2}Landed on main.*PASS/s);
  expect(code).toBe(0);
});

// These two install every dependency again, so they run with the long tests.
describeWith(SLOW)("the package", () => {
  const npm = (cwd, ...args) => execFileSync("npm", [...args, "--silent"], { cwd, encoding: "utf8" }).trim();
  const packed = (cwd) => join(cwd, npm(ROOT, "pack", "--ignore-scripts", "--pack-destination", cwd));
  test.each([
    ["npm pack", packed],
    ["a git URL", () => `git+file://${ROOT}`],
  ])("it installs from %s, and the demo runs there", (_, specOf) => {
    const cwd = tempFolder();
    npm(cwd, "install", "--prefix", cwd, specOf(cwd));
    expect(execFileSync(join(cwd, "node_modules/.bin/forge"), ["demo"], { cwd, encoding: "utf8" })).toContain(
      "Landed on main",
    );
  });
});
