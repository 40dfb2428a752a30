import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { tempFolder, testWith } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

/** Its tests leave a mark only where they run outside the sandbox. */
function markingProject(config = {}) {
  const marks = tempFolder();
  const files = { "tests/mark.sh": `touch ${marks}/ran 2> /dev/null; true\n` };
  return { marks, project: tinyProject({ files, config: { isolation: "auto", ...config } }) };
}

function addRemote(project) {
  const origin = tempFolder();
  project.git("clone", "-q", "--bare", ".", origin);
  project.git("remote", "add", "origin", origin);
}

/** Variables under which bubblewrap fails, as it does in most containers. */
function withBrokenSandbox() {
  const folder = tempFolder();
  writeFileSync(join(folder, "bwrap"), "#!/bin/sh\necho no namespaces >&2\nexit 1\n");
  chmodSync(join(folder, "bwrap"), 0o755);
  return { PATH: `${folder}:${process.env.PATH}` };
}

const push = (project, env) =>
  spawnSync("git", ["push", "origin", "main"], {
    cwd: project.root,
    env: { ...process.env, ...env },
    encoding: "utf8",
  });

testWith("bwrap")("every command that proves does so in the sandbox", async () => {
  const { marks, project } = markingProject({ approval: { mode: "manual" } });
  addRemote(project);
  await project.run();
  const commands = ["approve E1", "verify --base HEAD^ --head HEAD", "receipt HEAD --check", "hook install git"];
  for (const command of commands) expect(await project.forge(command.split(" ")), command).toMatchObject({ code: 0 });
  expect(push(project).status).toBe(0);
  expect((await project.forge(["revert", "E1"])).code).toBe(0);
  expect(await project.write({ "a.md": "a\n" }).verify(["--base", "HEAD"])).toMatchObject({
    code: 0,
    tests: { passed: 2 },
  });
  expect(readdirSync(marks)).toEqual([]);
});

testWith("linux")("with no sandbox, only the user's own working tree is proven", async () => {
  const { marks, project } = markingProject();
  const env = withBrokenSandbox();
  addRemote(project);
  project.git("checkout", "-q", "-b", "theirs");
  project.commit({ "theirs.txt": "a\n" });
  project.git("checkout", "-q", "main");
  project.commit({ "mine.txt": "a\n" });
  const refusal = expect.stringContaining("--isolation none");
  for (const args of [
    ["--head", "theirs"],
    ["--base", "theirs"],
    ["--isolation", "os"],
  ])
    expect(await project.forge(["verify", ...args], { env })).toMatchObject({ code: 2, stderr: refusal });
  await project.forge(["hook", "install", "git"]);
  expect(push(project, env)).toMatchObject({ status: 1, stderr: refusal });
  expect(readdirSync(marks)).toEqual([]);

  const own = await project.forge(["verify", "--base", "HEAD^", "--json"], { env });
  expect(own).toMatchObject({ code: 0, stderr: expect.stringContaining("No sandbox works") });
  expect([own.json[0].not_checked.at(-1).what, readdirSync(marks)]).toEqual(["isolation", ["ran"]]);
  await project.forge(["hook", "install", "git", "--isolation", "none"]);
  expect(push(project, env).status).toBe(0);
});
