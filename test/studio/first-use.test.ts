import { expect, test } from "vitest";
import { Project, tempFolder } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

test("a broken config is told on standard error, ends a conversation's stream, and hides no help", async () => {
  const project = new Project({ "studio/config.yaml": "aproval: {mode: auto}\n" });
  const told = expect.stringContaining('config.yaml:1: aproval is not a known key. Did you mean "approval"?');
  expect(await project.forge(["costs", "--json"])).toMatchObject({ code: 2, stdout: "", stderr: told });
  expect(await project.forge(["-p", "Hello", "--json"])).toMatchObject({
    code: 2,
    stderr: told,
    json: [{ type: "error", error: told, exitCode: 2 }],
  });
  expect((await project.forge(["costs", "--help"])).stdout).toMatch(/^Usage: forge costs/);
  const { code, stderr } = await project.write({ "studio/config.yaml": "" }).forge(["verify"]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^forge: studio\/config.yaml:1: .* of the base.*--config/)]);
});

test("verify says what it compared, and that a config which isn't the base's was not used", async () => {
  const project = tinyProject({ files: { "studio/config.yaml": null, "docs/a.md": "" } });
  project.write({ "studio/config.yaml": { project: { commands: { test: "sh run-tests.sh" } } } });
  const { code, stdout, stderr } = await project.forge(["-C", "docs", "verify"]);
  expect(code).toBe(4);
  expect(stdout).toContain(`Compared: the working tree against ${project.git("rev-parse", "--short=10", "HEAD")}`);
  expect(stderr).toContain("pass --config ../studio/config.yaml");
});

test("what Python leaves behind is no change, but taking it out of git is one", async () => {
  const project = tinyProject().write({ "__pycache__/a.cpython-311.pyc": Buffer.from([0, 1]), ".coverage": "" });
  expect(await project.verify()).toMatchObject({ code: 1, codes: ["empty_diff"] });
  project.commit();
  expect(await project.write({ __pycache__: null }).verify()).toMatchObject({ code: 0, codes: [] });
});

test("a task runs here with the worker of a flag, and an approval outlasts a start that was refused", async () => {
  const config = { worker_runtime: "builtin", approval: { mode: "manual" } };
  const project = tinyProject({ worker: adds("it"), epics: [], config });
  expect((await project.forge(["task", "-d", "Add it", "--worker", "command"])).stdout).toMatch(
    /proof of what would land: pass \(2 passed.*forge approve add-it/s,
  );
  expect((await project.forge(["receipt", "add-it"])).stderr).toContain("add-it is escalated, and gets its receipt");
  const refused = await project.forge(["approve", "add-it", "--isolation", "docker"], {
    env: { DOCKER_HOST: `unix://${tempFolder()}/none.sock` },
  });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("No Docker engine") });
  expect((await project.forge(["approve", "add-it", "--worker", "command"])).code).toBe(0);
  expect(project.read("it.txt")).toBe("yes\n");
});

test("a task that was cut short isn't taken up again under other demands", async () => {
  const project = tinyProject({ epics: [], config: { project: { services: { ready: "false", ready_seconds: 0.1 } } } });
  const ask = async (...flags) =>
    (await project.forge(["task", "-d", "Add it", "--json", ...flags])).json.find(
      ({ type }) => type === "epic_started",
    );
  expect((await ask()).spec).toMatchObject({ id: "add-it" });
  expect((await ask("--kind", "test")).spec).toMatchObject({ id: "add-it-2", kind: "test" });
  expect((await ask()).spec).toMatchObject({ id: "add-it" });
});
