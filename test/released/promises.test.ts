import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Project, ROOT } from "../support/project.ts";
import { surface } from "./surface.ts";

const here = (file) => join(ROOT, "test/released", file);

test("every name that was released is still there", async () => {
  const now = await surface(new Project().root);
  const gone = Object.entries(parse(readFileSync(here("surface.yaml"), "utf8"))).flatMap(([group, names]) =>
    now[group]
      ? names.split(" ").flatMap((name) => (!name || now[group].includes(name) ? [] : `${group}: ${name}`))
      : group,
  );
  expect(gone).toEqual([]);
});

// 0.1.0 left this repository with one epic landed, one waiting for approval and one shelved.
test("a journal of format 1 opens whole, and its work goes on", async () => {
  const project = new Project();
  rmSync(join(project.root, ".git"), { recursive: true });
  execFileSync("tar", ["-xzf", here("format-1.tgz"), "--no-same-owner"], { cwd: project.root });
  const states = async () => (await project.forge(["status", "--json"])).json[0].epics.map(({ state }) => state);

  expect((await project.forge(["events", "--json"])).json).toHaveLength(232);
  expect(await states()).toEqual(["done", "escalated", "shelved"]);
  expect((await project.forge(["receipt", "landed", "--check"])).code).toBe(0);
  expect((await project.forge(["approve", "waiting"])).code).toBe(0);
  expect([await states(), project.read("waiting.txt")]).toEqual([["done", "done", "shelved"], "done\n"]);
  expect(project.git("branch", "--list", "--format=%(refname:short)", "forge*")).toBe("forge/stuck");
});
