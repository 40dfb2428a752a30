import { execSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { Project, tempFolder } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const sh = (project, shell) => execSync(shell, { cwd: project.root });

test("each verdict has its exit code, and the checkout is left as it was", async () => {
  const project = tinyProject();
  expect(await project.verify()).toMatchObject({ code: 1, codes: ["empty_diff"], head: null });
  sh(project, adds("new"));
  const status = project.git("status", "--porcelain", "--ignored");
  expect(await project.verify(["--kind", "fix", "--must-pass", "new"])).toMatchObject({
    code: 0,
    verdict: "pass",
    tests: { red_to_green: ["tests::new"] },
  });
  expect(project.git("status", "--porcelain", "--ignored")).toBe(status);
  project.write({ "tests/greeting.sh": "exit 77\n" });
  expect(await project.verify()).toMatchObject({ code: 3, codes: ["test_lost"] });
  expect(await project.verify(["--changes-tests", "tests/greeting.*", "--must-pass", "greeting"])).toMatchObject({
    code: 1,
    codes: ["must_pass"],
  });
  expect(await new Project({ "a.txt": "a" }).write({ "a.txt": "b" }).verify()).toMatchObject({
    code: 4,
    codes: ["no_toolchain"],
  });
});

test("the base's config judges, and an ignored file can't help", async () => {
  const project = tinyProject({ files: { ".gitignore": "secret.txt\n" } });
  project.write({ "studio/config.yaml": "nonsense: [", "secret.txt": "yes", "tests/secret.sh": "cat secret.txt\n" });
  expect((await project.verify()).codes).toContain("new_test_fails");
});

test("a test that fails once and then passes twice is flaky, and no proof", async () => {
  const mark = `${tempFolder()}/failed`;
  const project = tinyProject({ files: { "tests/moody.sh": `test ! -e new.txt -o -e ${mark} || ! touch ${mark}\n` } });
  expect(await project.write({ "new.txt": "" }).verify()).toMatchObject({
    verdict: "pass",
    tests: { passed: 1, flaky: ["tests::moody"] },
  });
});

test("a failure that was stored while a service was down hides no regression later", async () => {
  const up = `${tempFolder()}/up`;
  const project = tinyProject({ files: { "tests/db.sh": `test -e ${up} -a ! -e broken.txt\n` } });
  expect((await project.write({ "broken.txt": "" }).verify()).tests.preexisting_failures).toEqual(["tests::db"]);
  sh(project, `touch ${up}`);
  expect((await project.verify()).codes).toEqual(["regression"]);
});

test("a repository's text stays text in every format", async () => {
  const project = tinyProject().write({ "tests/[x](y) @all.sh": "false\n" });
  const markdown = await project.forge(["verify", "--format", "markdown"]);
  expect(markdown.stdout).toMatch(/^## Forge: fail/);
  expect(markdown.stdout).not.toMatch(/\[x\]|@all/);
  const [{ results }] = (await project.forge(["verify", "--format", "sarif"])).json[0].runs;
  expect(results[0]).toMatchObject({ ruleId: "new_test_fails", level: "error" });
  expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe("tests/%5Bx%5D(y)%20%40all.sh");
});

test("the git hook stops a push that the proof refuses, after the hook that was there", async () => {
  const project = tinyProject();
  sh(project, `git init -q --bare .git/remote && git remote add origin .git/remote && git push -q origin main`);
  sh(project, "printf '#!/bin/sh\\ntouch .git/ran\\n' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push");
  await project.forge(["hook", "install", "git"]);
  project.commit({ "greeting.txt": "bye\n" });
  expect(() => project.git("push", "origin", "main")).toThrow(/regression/);
  expect(project.has(".git/ran")).toBe(true);
  project.commit({ "greeting.txt": "hello again\n" });
  project.git("push", "origin", "main");
  expect(project.git("rev-parse", "origin/main")).toBe(project.git("rev-parse", "main"));
});

test("the Claude hook sends an agent back, though it committed, and lets it give up in the open", async () => {
  const project = tinyProject({ files: { ".claude/settings.json": { model: "kept" } } });
  await project.forge(["hook", "install", "claude"]);
  const settings = JSON.parse(project.read(".claude/settings.json"));
  const hook = (input, env) =>
    spawnSync(settings.hooks.Stop[0].hooks[0].command, {
      shell: true,
      cwd: project.root,
      encoding: "utf8",
      input: JSON.stringify(input),
      env: { ...process.env, ...env },
    });
  expect(settings.model).toBe("kept");
  hook({ hook_event_name: "SessionStart" });
  project.write({ "__pycache__/a.pyc": "" });
  expect(hook({}).status).toBe(0);
  project.commit({ "greeting.txt": "bye\n" });
  expect(hook({}, { FORGE_EPIC: "E1" }).status).toBe(0);
  expect(hook({})).toMatchObject({ status: 2, stderr: expect.stringContaining("regression") });
  expect(hook({ stop_hook_active: true })).toMatchObject({ status: 0, stdout: expect.stringContaining("not proven") });
});

test("bench history judges each commit against its parent", async () => {
  const project = tinyProject();
  project.commit({ "a.txt": "a" });
  project.commit({ "greeting.txt": "bye\n" });
  const [summary] = (await project.forge(["bench", "history", ".", "-n", "5", "--json"])).json;
  expect(summary).toMatchObject({
    verdicts: { pass: 1, fail: 1 },
    findings: { regression: 1 },
    median_ratio: expect.any(Number),
  });
});

test("a base that hangs is a real baseline: the head must pass", async () => {
  const project = tinyProject({
    files: { "tests/stuck.sh": "test -e mended.txt || sleep 1000\n" },
    config: { timeouts: { test: 3 } },
  });
  expect(await project.write({ "other.txt": "" }).verify()).toMatchObject({ verdict: "fail", codes: ["no_results"] });
});
