import { Epic } from "forge-agent";
import { expect, test } from "vitest";
import { Config } from "#kernel";
import { levelFor } from "../../../dist/quality/modules/quality-profiles/maturity.js";
import { Project } from "../../support/project.ts";
import { forgeOn } from "../../support/session.ts";

test("the default choice follows maturity, and leaves the gates as documented", async () => {
  const sources = Object.fromEntries(Array.from({ length: 15 }, (_, index) => [`m${index}.py`, ""]));
  for (const [files, name] of [
    [{}, "lightweight"],
    [sources, "standard"],
  ]) {
    const { forge } = await forgeOn(new Project(files));
    expect(await forge.use("profile")).toMatchObject({ name, level: name, reviewers: 1 });
    expect(forge.config.quality_gates).toEqual(Config.parse({}).quality_gates);
  }
  expect(levelFor({ commits: 500, sourceFiles: 150, hasCi: true })).toBe("strict");
  expect(levelFor({ commits: 500, sourceFiles: 150, hasCi: false })).toBe("standard");
});

test("a project's profile extends a level, gives way to the config, and guides the worker", async () => {
  const project = new Project({
    "studio/profiles/ours.yaml": {
      extends: "strict",
      config: { quality_gates: { max_lines: 50, max_files: 2 } },
      guidance: "No globals.",
    },
    "studio/config.yaml": { profile: "ours", quality_gates: { max_files: 3 } },
  });
  const { forge, prompt, command } = await forgeOn(project);
  expect(forge.config.quality_gates).toMatchObject({ mutate: true, max_lines: 50, max_files: 3 });
  expect(await forge.use("profile")).toMatchObject({ name: "ours", level: "strict", reviewers: 3 });
  expect(await prompt({ role: "worker", epic: Epic.parse({ id: "E", title: "T" }) })).toContain("No globals.");
  expect((await command("profiles list")).text).toMatch(/go-game[\s\S]*python-api[\s\S]*\* ours +strict +project/);
});

test("a wrong profile is named, with the mend", async () => {
  const project = new Project({ "studio/profiles/bad.yaml": "extend: strict\n" });
  await expect(forgeOn(project, { profile: "strikt" })).rejects.toThrow('Did you mean "strict"?');
  await expect(forgeOn(project, { profile: "bad" })).rejects.toThrow(/bad.yaml:1: extend is not a known key/);
});

test.each(["go-game", "python-api", "forge-on-forge"])("the example %s gives a valid config", async (profile) => {
  const { forge } = await forgeOn(new Project(), { profile });
  expect(forge.config.project.language).toBe(
    { "go-game": "go", "python-api": "python", "forge-on-forge": "typescript" }[profile],
  );
});
