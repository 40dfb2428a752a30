import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { COMMANDS } from "../../dist/studio/cli/commands.js";
import { ROOT } from "../support/project.ts";

const FOLDER = join(ROOT, "docs/examples/workflows");

test.each(readdirSync(FOLDER))("%s has all history, expands nothing in a shell line, and uses real flags", (file) => {
  const [{ steps }] = Object.values(parse(readFileSync(join(FOLDER, file), "utf8")).jobs);
  expect(steps[0].with).toEqual({ "fetch-depth": 0, "persist-credentials": false });
  const shell = steps.map(({ run }) => run).join("\n");
  expect(shell).not.toContain("${{");
  const calls = [...shell.matchAll(/^forge (\w+)(.*)/gm)];
  expect(calls).not.toEqual([]);
  for (const [, name, rest] of calls) {
    const known = COMMANDS.find((command) => command.name === name).options.map(({ flags }) => flags.split(" ")[0]);
    expect(known).toEqual(expect.arrayContaining([...(rest.match(/--[\w-]+/g) ?? [])]));
  }
});
