import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { Project, tempFolder } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const CHAIN = [
  { id: "A", title: "Add a" },
  { id: "B", title: "Add b", depends_on: ["A"] },
];
const statesIn = async (project) =>
  Object.fromEntries((await project.forge(["status", "--json"])).json[0].epics.map(({ id, state }) => [id, state]));

async function withALanded(options = {}) {
  const project = tinyProject({ epics: CHAIN, ...options });
  expect((await project.run(["--max-tasks", "1"])).outcome.kind).toBe("done");
  return project;
}

function cloneOf(project) {
  const root = tempFolder("clone");
  execFileSync("git", ["clone", "-q", project.root, root]);
  const clone = new Project();
  clone.root = root;
  return clone;
}

test.each([
  ["git revert", (project) => project.git("revert", "--no-edit", "HEAD")],
  [
    "git revert, and then other work on its files",
    (project) => {
      project.git("revert", "--no-edit", "HEAD");
      project.commit({ "A.txt": "mine\n" });
    },
  ],
  ["hand, under other words", (project) => project.commit({ "A.txt": null, "tests/A.sh": null }, "Tidy")],
])("an epic that is undone by %s is not done, and nothing is built on it", async (_, undo) => {
  const project = await withALanded();
  undo(project);
  expect(await statesIn(project)).toEqual({ A: "shelved", B: "queued" });
  expect((await project.run()).outcome).toMatchObject({ epic: "B", cause: "dependency.not_done" });
  await project.forge(["backlog", "unshelve", "A"]);
  expect([(await project.run()).code, project.read("A.txt")]).toEqual([0, "yes\n"]);
});

const SHARED = { files: { "list.txt": "first\n\nlast\n" }, worker: `${adds("A")}; sed -i '1a from A' list.txt` };

test("a reverted merge undoes its epics, whatever happens to their files later", async () => {
  const project = tinyProject({ epics: CHAIN, ...SHARED });
  project.git("switch", "-qc", "feature");
  await project.run(["--max-tasks", "1"]);
  project.git("switch", "-q", "main");
  project.git("merge", "-q", "--no-ff", "--no-edit", "feature");
  project.git("revert", "-m", "1", "--no-edit", "HEAD");
  const revert = project.git("rev-parse", "HEAD");
  project.commit({ "mine.txt": "x\n", "list.txt": "first\n\nlast\nlater\n" });
  expect((await statesIn(project)).A).toBe("shelved");
  project.git("revert", "--no-edit", revert);
  expect((await statesIn(project)).A).toBe("done");
});

test("a revert that names no commit is found among other edits, and a rewrite or a move is no revert", async () => {
  const project = await withALanded(SHARED);
  const landed = project.git("rev-parse", "HEAD");
  const files = { "A.txt": "yes\n", "tests/A.sh": "grep -q yes A.txt\n" };
  const gone = { "A.txt": null, "tests/A.sh": null };
  project.commit({ "list.txt": "first\nfrom A\n\nlast\nearlier\n" });
  project.commit({ ...gone, "list.txt": "first\n\nlast\nearlier\nsquashed in\n" }, "Back out (#7)");
  expect((await statesIn(project)).A).toBe("shelved");
  project.commit({ "list.txt": "later\n" });
  expect([(await statesIn(project)).A, (await statesIn(cloneOf(project))).A]).toEqual(["shelved", "shelved"]);
  project.commit({ ...files, "list.txt": "later\nfrom A\n" }, "Try again (#8)");
  project.commit({ "A.txt": "yes\nmore\n", "tests/A.sh": `${files["tests/A.sh"]}true\n` });
  expect((await statesIn(project)).A).toBe("done");

  for (const edit of [
    { "A.txt": "YES\n", "tests/A.sh": "grep -q YES A.txt\n", "list.txt": "first\nFROM A\n\nlast\n" },
    { ...gone, ...SHARED.files, "all.txt": `from A\n${Object.values(files).join("")}${"other text\n".repeat(9)}` },
  ]) {
    project.git("reset", "-q", "--hard", landed);
    project.commit(edit);
    expect((await statesIn(project)).A).toBe("done");
  }
});

test("an epic stays done where its revert is reverted, its files move, or its commit is rebased", async () => {
  const project = await withALanded();
  project.git("revert", "--no-edit", "HEAD");
  project.git("revert", "--no-edit", "HEAD");
  expect((await statesIn(project)).A).toBe("done");
  project.git("mv", "A.txt", "moved.txt");
  project.git("mv", "tests/A.sh", "tests/moved.sh");
  project.commit();
  expect((await statesIn(project)).A).toBe("done");

  const landed = project.git("rev-parse", "HEAD~3");
  project.git("reset", "-q", "--hard", `${landed}^`);
  project.commit({ "theirs.txt": "x\n" });
  project.git("cherry-pick", landed);
  expect((await statesIn(project)).A).toBe("done");
});

test("an epic that is edited after it landed is unverified, and an id that is reused for other work is built again", async () => {
  const project = await withALanded({
    worker: `${adds("$FORGE_SUBTASK")}; grep -q PDF $FORGE_PROMPT_FILE && { ${adds("pdf")}; }; true`,
  });
  project.commit({ "studio/backlog.yaml": { epics: [{ id: "A", title: "Add  a." }] } });
  expect(await statesIn(project)).toEqual({ A: "done" });
  project.commit({ "studio/backlog.yaml": { epics: [{ id: "A", title: "Add a", description: "And more." }] } });
  expect([await statesIn(project), (await project.run()).of("attempt_started")]).toEqual([{ A: "unverified" }, []]);
  await project.forge(["approve", "A"]);
  expect(await statesIn(project)).toEqual({ A: "done" });
  project.commit({ "studio/backlog.yaml": { epics: [{ id: "A", title: "Export as PDF" }] } });
  expect(await statesIn(cloneOf(project))).toEqual({ A: "queued" });
  expect([(await project.run()).outcome.kind, project.has("pdf.txt")]).toEqual(["done", true]);
});

test("a typo that is fixed in a landed epic's title leaves it unverified, and not queued", async () => {
  const project = await withALanded({ epics: [{ id: "A", title: "Add modul a" }] });
  project.commit({ "studio/backlog.yaml": { epics: [{ id: "A", title: "Add module a" }] } });
  expect([await statesIn(project), await statesIn(cloneOf(project))]).toEqual([
    { A: "unverified" },
    { A: "unverified" },
  ]);
});

test("a commit that quotes the trailer lands nothing, and one that has it with no receipt is unverified", async () => {
  const project = tinyProject({ epics: CHAIN });
  project.commit(
    { "NOTES.md": "x\n" },
    "Explain the trailer\n\nForge ends its commits so:\n\n    Forge-Epic: A\n\nand\nForge-Epic: A\nis one.",
  );
  expect((await statesIn(project)).A).toBe("queued");

  project.commit({ "A.txt": "yes\n", "tests/A.sh": "grep -q yes A.txt\n" }, "Add a\n\nForge-Epic: A");
  expect((await project.forge(["status"])).stdout).toContain("landed, unverified");
  expect((await project.run()).of("attempt_started")).toEqual([]);
  expect((await project.forge(["approve", "A"])).code).toBe(0);
  expect((await project.run()).outcome).toMatchObject({ epic: "B", kind: "done" });
});

test("an unverified commit that fails its proof can't be approved", async () => {
  const project = tinyProject({ epics: CHAIN });
  project.commit({ "greeting.txt": "bye\n" }, "Add a\n\nForge-Epic: A");
  expect([(await project.forge(["approve", "A"])).code, (await statesIn(project)).A]).toEqual([1, "unverified"]);
});

async function squashed() {
  const project = tinyProject({ epics: [CHAIN[0], { id: "C", title: "Add c" }] });
  project.git("switch", "-qc", "feature");
  await project.run();
  project.commit({ "MINE.md": "mine\n" });
  project.git("switch", "-q", "main");
  project.git("merge", "-q", "--squash", "feature");
  project.git("commit", "-q", "--no-edit");
  return project;
}

test("after a squash, revert undoes that epic alone", async () => {
  const project = await squashed();
  expect((await project.forge(["revert", "A"])).code).toBe(0);
  expect(["A.txt", "C.txt", "MINE.md"].map(project.has)).toEqual([false, true, true]);
  expect(await statesIn(project)).toEqual({ A: "shelved", C: "done" });
});

test("a fresh clone proves a squash of proven work, builds none of it again, and won't revert what it can't tell apart", async () => {
  const clone = cloneOf(await squashed());
  expect(await statesIn(clone)).toEqual({ A: "unverified", C: "unverified" });
  expect((await clone.run()).of("attempt_started")).toEqual([]);
  expect(await statesIn(clone)).toEqual({ A: "done", C: "done" });
  expect((await clone.forge(["revert", "A"])).code).toBe(2);
  expect(clone.has("MINE.md")).toBe(true);
});
