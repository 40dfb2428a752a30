import { Repository, Unavailable } from "forge-agent";
import { expect, test } from "vitest";
import { fastForward } from "#shared";
import { Project, until } from "../support/project.ts";

/** A checkout with uncommitted work, and a commit that changes, deletes and adds files. */
async function aboutToLand() {
  const project = new Project({ "a é.txt": "old\n", "gone.txt": "old\n", "mine.txt": "old\n", "z.bin": "old\n" });
  const base = project.git("rev-parse", "HEAD");
  project.git("checkout", "-q", "-b", "work");
  const commit = project.commit({ "a é.txt": "new\n", "gone.txt": null, "new/file.txt": "new\n", "z.bin": "new\n" });
  project.git("checkout", "-q", "main");
  project.write({ "mine.txt": "staged\n" }).git("add", "-A");
  const repository = await Repository.open(project.root);
  const state = () => [project.git("rev-parse", "HEAD"), project.git("status", "--porcelain", "-uall")];
  return { project, base, commit, state, land: () => fastForward(repository, { target: "main", base, commit }) };
}

/** Has git run `shell` as it writes z.bin, which is the last file. */
function filterLast(project, shell) {
  project.write({ ".git/info/attributes": "z.bin filter=last\n" });
  for (const [key, value] of Object.entries({ smudge: shell, clean: "cat", required: "true" }))
    project.git("config", `filter.last.${key}`, value);
}

test("a merge that breaks off in mid-checkout is undone, and lands once the cause is gone", async () => {
  const { project, base, commit, state, land } = await aboutToLand();
  filterLast(project, "grep old");
  await expect(land()).rejects.toThrow(Unavailable);
  expect(state()).toEqual([base, "M  mine.txt"]);

  filterLast(project, "false");
  await expect(land()).rejects.toThrow(/are missing: z\.bin\./);
  filterLast(project, "cat");
  project.git("restore", "z.bin");
  await land();
  expect(state()).toEqual([commit, "M  mine.txt"]);
});

test("what a person saves while a merge breaks off is kept", async () => {
  const { project, land } = await aboutToLand();
  filterLast(project, "echo mine > new/file.txt; grep old");
  await expect(land()).rejects.toThrow(Unavailable);
  expect([project.read("new/file.txt"), project.read("a é.txt")]).toEqual(["mine\n", "old\n"]);
});

test("where the files are written and the branch can't move, nothing stays staged", async () => {
  const { project, base, state, land } = await aboutToLand();
  // A folder in place of the branch's log fails the update, and nothing before it.
  project.write({ ".git/logs/refs/heads/main": null }).write({ ".git/logs/refs/heads/main/in-the-way": "" });
  await expect(land()).rejects.toThrow(/What it wrote is undone/);
  expect(state()).toEqual([base, "M  mine.txt"]);
});

test("a lock that another git holds for a moment is waited for", async () => {
  const { project, commit, state, land } = await aboutToLand();
  project.write({ ".git/index.lock": "", ".git/ORIG_HEAD": null });
  const landing = land();
  // A merge writes this just before it asks for the lock.
  await until(() => project.has(".git/ORIG_HEAD"));
  project.write({ ".git/index.lock": null });
  await landing;
  expect(state()).toEqual([commit, "M  mine.txt"]);
});
