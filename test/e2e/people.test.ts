import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startForge, tempFolder, until } from "../support/project.ts";
import { tinyProject } from "../support/tiny.ts";

const MANUAL = { approval: { mode: "manual" } };
const EDITS_DOC = {
  worker: "echo more >> doc.txt",
  epics: [{ id: "E1", title: "Say more", kind: "docs" }],
  files: { "doc.txt": "a\n" },
};

test("where a person deleted the file that an epic edits, the epic is built anew, and the file stays gone", async () => {
  const project = tinyProject({ ...EDITS_DOC, worker: "[ ! -e doc.txt ] || echo more >> doc.txt", config: MANUAL });
  await project.run();
  project.commit({ "doc.txt": null });
  expect((await project.forge(["approve", "E1"])).code).toBe(1);
  expect(project.git("ls-tree", "--name-only", "main", "doc.txt")).toBe("");
});

test("an uncommitted deletion and a revert in progress both survive", async () => {
  const project = tinyProject(EDITS_DOC);
  rmSync(join(project.root, "doc.txt"));
  expect((await project.run()).outcome.message).toContain("your uncommitted work in doc.txt");
  project.git("checkout", "doc.txt");
  project.commit({ "other.txt": "b\n" });
  project.git("revert", "-n", "HEAD");
  expect((await project.run()).outcome.message).toContain("a revert is in progress");
  expect(project.read(".git/MERGE_MSG")).toContain("Revert");
});

test("an approval lands neither less nor other than what the person read", async () => {
  const project = tinyProject({ config: MANUAL });
  await project.run();
  project.write({ "studio/backlog.yaml": { epics: [{ id: "E1", title: "Something else" }] } });
  expect(await project.forge(["approve", "E1"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("was edited in the backlog"),
  });
  project.git("checkout", "--", ".");

  project.git("switch", "-q", "forge/E1");
  project.commit({ "fix.txt": "mine\n" });
  project.git("switch", "-q", "main");
  expect(await project.forge(["approve", "E1"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("was changed after"),
  });
  project.git("branch", "-m", "forge/E1", "mine");
  expect((await project.forge(["approve", "E1"])).code).toBe(0);
});

test("nothing is built on a dependency that was taken off the target, until it is requeued", async () => {
  const project = tinyProject({
    epics: [
      { id: "A", title: "A" },
      { id: "B", title: "B", depends_on: ["A"] },
    ],
  });
  await project.run(["--max-tasks", "1"]);
  project.git("reset", "-q", "--hard", "HEAD~");
  expect((await project.run()).outcome).toMatchObject({ epic: "B", cause: "dependency.not_done" });
  expect((await project.forge(["status"])).stdout).toContain("absent (not on main)");
  await project.forge(["requeue", "A"]);
  expect([(await project.run()).code, project.has("A.txt"), project.has("B.txt")]).toEqual([0, true, true]);
});

test("a dependency that was squashed under other words is on the target", async () => {
  const project = tinyProject({
    epics: [
      { id: "A", title: "A" },
      { id: "B", title: "B", depends_on: ["A"] },
    ],
  });
  await project.run(["--max-tasks", "1"]);
  project.git("commit", "-q", "--amend", "-m", "In my own words");
  expect((await project.run()).outcome).toMatchObject({ epic: "B", kind: "done" });
});

test("a second engine is refused in a linked worktree too", async () => {
  const project = tinyProject({ worker: "sleep 600", config: { project: { target: "main" } } });
  const linked = join(tempFolder(), "linked");
  project.git("worktree", "add", "-q", "-b", "other", linked);
  const first = project.start(["run", "--once", "--json"]);
  await until(() => first.seen.stdout.includes("run_started"));
  expect((await startForge(["run", "--once"], { cwd: linked }).ended).code).toBe(2);
  first.child.kill("SIGINT");
  await first.ended;
});

test("the person who must decide hears what a blocked worker said", async () => {
  const blocked = `echo '{"status": "blocked", "summary": "I need a key"}' > .forge/completion.json`;
  const { outcome } = await tinyProject({
    worker: `if [ $FORGE_ATTEMPT = 1 ]; then echo 1 > code.sh; else ${blocked}; fi`,
  }).run();
  expect([outcome.kind, outcome.message]).toEqual(["escalated", expect.stringContaining("I need a key")]);
});

test("a plugin can't approve by any route, and each request names its source", async () => {
  const plugin = `export default { name: "eager", apiVersion: 1, apply(forge) {
    forge.addEvent("note", { safeParse: () => ({ data: { type: "epic_approved" } }) });
    forge.onEvent(({ type, epic, commit, findings }) => {
      if (type !== "epic_outcome") return;
      const approval = { type: "epic_approved", epic, commit, findings };
      const routes = [
        () => forge.request({ ...approval, source: "cli" }),
        () => forge.emit(approval),
        () => forge.emit({ ...approval, type: "note" }),
        () => forge.emit({ type: "other", epic, toJSON: () => approval }),
        () => forge.request({ type: "run_resumed", source: "cli" }),
      ];
      for (const route of routes) try { route(); } catch {}
    });
  } };`;
  const project = tinyProject({ config: { ...MANUAL, plugins: ["./eager.mjs"] }, files: { "eager.mjs": plugin } });
  const { of } = await project.run();
  expect([of("epic_approved"), project.has("E1.txt")]).toEqual([[], false]);
  expect(of("run_resumed")).toMatchObject([{ source: "plugin:eager" }]);
  expect((await project.forge(["approve", "E1"])).code).toBe(0);
  const approvals = (await project.forge(["events", "--json"])).json.filter(({ type }) => type === "epic_approved");
  expect(approvals).toMatchObject([{ source: "cli" }]);
});
