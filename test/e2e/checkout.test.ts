import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive, startForge, tempFolder, until } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

/** A worker that says when it has started, and waits to be let go. */
function gate() {
  const folder = tempFolder();
  const [pid, go] = [join(folder, "pid"), join(folder, "go")];
  return {
    shell: `sleep 1000 & echo $! > ${pid}; until [ -e ${go} ]; do sleep 0.05; done`,
    reached: () => until(() => existsSync(pid) && Number(readFileSync(pid, "utf8")), "the worker"),
    open: () => writeFileSync(go, ""),
  };
}

test("uncommitted work survives a landing, and stops one that would overwrite it", async () => {
  const project = tinyProject();
  project.write({ "greeting.txt": "hello, staged\n" }).git("add", "-A");
  project.write({ "greeting.txt": "hello, unstaged\n", "E1.txt": "mine\n" });
  expect((await project.run()).outcome).toMatchObject({
    kind: "escalated",
    cause: "merge.dirty_checkout",
    branch: "forge/E1",
  });
  expect(project.read("E1.txt")).toBe("mine\n");

  project.write({ "E1.txt": null, "untracked.txt": "kept\n" });
  const again = await project.run();
  expect([again.outcome.kind, again.of("attempt_started")]).toEqual(["done", []]);
  expect([project.read("greeting.txt"), project.git("show", ":greeting.txt"), project.read("untracked.txt")]).toEqual([
    "hello, unstaged\n",
    "hello, staged",
    "kept\n",
  ]);
  expect(project.git("stash", "list")).toBe("");
});

test("a commit made during the run is kept, a conflict with it goes to a worker, and a second engine is refused", async () => {
  const { shell, reached, open } = gate();
  const worker = `${shell}; if grep -q '<<<<' greeting.txt; then printf 'hello\\nboth\\n' > greeting.txt; else echo worker >> greeting.txt; ${adds("E1")}; fi`;
  const project = tinyProject({ worker });
  const running = project.run();
  await reached();
  expect(await project.forge(["run", "--once"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Another Forge engine"),
  });
  const theirs = project.commit({ "greeting.txt": "hello\nperson\n" });
  open();
  expect((await running).outcome.kind).toBe("done");
  expect([project.git("rev-parse", "main^"), project.read("greeting.txt")]).toEqual([theirs, "hello\nboth\n"]);
});

test.each(["SIGINT", "SIGKILL"])("%s leaves no process behind, and the next run goes on", async (signal) => {
  const { shell, reached, open } = gate();
  const epics = [{ id: "E1", title: "Two", subtasks: [{ id: "a" }, { id: "b", depends_on: ["a"] }] }];
  const project = tinyProject({
    epics,
    worker: `${adds("$FORGE_SUBTASK")}; if [ $FORGE_SUBTASK = b ]; then ${shell}; fi`,
  });
  const { child, ended } = project.start(["run", "--once"]);
  const background = await reached();
  child.kill(signal);
  await ended;
  await until(() => !isAlive(background), "the worker's child to end");

  open();
  const { of, outcome } = await project.run();
  expect([outcome.kind, of("attempt_started").map(({ subtask }) => subtask)]).toEqual(["done", ["b"]]);
  const { json } = await project.forge(["events", "--json"]);
  const kinds = json.filter(({ type }) => type === "epic_outcome").map(({ kind }) => kind);
  expect(kinds).toEqual(signal === "SIGINT" ? ["abandoned_pending", "done"] : ["done"]);
  expect(json.filter(({ type }) => type === "epic_started")).toHaveLength(kinds.length);
  expect(project.git("for-each-ref", "refs/forge")).toContain("-unfinished");
});

test("a change that needs a person waits, and lands on its own target with what they waived", async () => {
  const project = tinyProject({
    worker: `${adds("E1")}; rm -f tests/greeting.sh`,
    config: { quality_gates: { max_attempts: 1 } },
  });
  expect((await project.run()).outcome).toMatchObject({ kind: "escalated", findings: [{ code: "test_lost" }] });
  project.git("checkout", "-q", "forge/E1");
  expect((await project.forge(["approve", "E1"])).code).toBe(0);
  expect(JSON.parse(project.git("notes", "--ref=forge", "show", "main")).waivers).toMatchObject([
    { code: "test_lost" },
  ]);

  const clone = tempFolder();
  project.git("clone", "-q", "-b", "main", ".", clone);
  const checked = await startForge(["receipt", "E1", "--check", "--json"], { cwd: clone }).ended;
  expect([checked.code, checked.json[0].tests.passed]).toEqual([0, 1]);
});

test("a rejected epic is built again with the note, and a reverted one is shelved", async () => {
  const project = tinyProject({
    worker: `grep -c 'be brief' > count.txt; ${adds("E1")}`,
    config: { approval: { mode: "manual" } },
  });
  expect((await project.run(["--allow-escalated"])).code).toBe(0);
  await project.forge(["reject", "E1", "--note", "be brief"]);
  await project.run();
  await project.forge(["approve", "E1"]);
  expect(project.read("count.txt")).toBe("1\n");

  expect((await project.forge(["revert", "E1"])).code).toBe(0);
  expect(project.has("E1.txt")).toBe(false);
  expect((await project.forge(["status", "--json"])).json[0].epics).toMatchObject([{ id: "E1", state: "shelved" }]);
  project.write({ ".forge": null });
  expect((await project.run()).of("epic_started")).toEqual([]);
});

test("a project in a subfolder lands on a branch that isn't checked out, past commit hooks", async () => {
  const project = tinyProject({ worker: `cd app; ${adds("E1")}`, config: { project: { target: "main" } } });
  project.write({ "app/.keep": "", ".git/hooks/pre-commit": "exit 1" });
  project.git("mv", "studio", "tests", "greeting.txt", "run-tests.sh", "app");
  project.commit();
  project.git("checkout", "-q", "--detach");
  expect((await project.run(["-C", "app/tests"])).outcome.kind).toBe("done");
  expect([project.git("show", "main:app/E1.txt"), project.has("app/E1.txt")]).toEqual(["yes", false]);
});

test("task clones a URL, says where, and lands one epic there", async () => {
  const cwd = tempFolder();
  const { code, stderr } = await startForge(["task", `file://${tinyProject().root}`, "-d", "Add it"], { cwd }).ended;
  expect(code).toBe(0);
  expect(readFileSync(join(stderr.match(/kept at (.*)/)[1], "add-it.txt"), "utf8")).toBe("yes\n");
});

test("a person's commit on the epic's branch is neither moved nor dropped", async () => {
  const project = tinyProject();
  project.git("switch", "-qc", "forge/E1");
  const mine = project.commit({ "mine.txt": "mine\n" });
  project.git("switch", "-q", "main");
  expect((await project.run()).outcome.kind).toBe("done");
  expect(
    project.git("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads/forge*", "refs/heads/forge/"),
  ).toBe(`refs/heads/forge/E1 ${mine}`);
});

test("nor is a branch that a person is rebasing", async () => {
  const project = tinyProject({ config: { approval: { mode: "manual" } } });
  await project.run();
  const theirs = join(tempFolder(), "theirs");
  project.git("worktree", "add", "-q", theirs, "forge/E1");
  project.git("-C", theirs, "-c", "sequence.editor=echo break >>", "rebase", "-qi", "main");
  expect((await project.forge(["approve", "E1"])).code).toBe(0);
  project.git("-C", theirs, "commit", "-q", "--allow-empty", "-m", "Mine");
  project.git("-C", theirs, "rebase", "--continue");
  expect(project.git("log", "-1", "--format=%s", "forge/E1")).toBe("Mine");
});
