import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Repository } from "forge-agent";
import { describe, expect, test } from "vitest";
import { readChange } from "#kernel";
import { snapshotCheckout } from "#shared";
import { withTemporaryCheckout } from "../../dist/plugins/workspace/worktrees/temporary-checkout.js";
import { cachedReader } from "../../kernel/git/cached-reader.ts";
import { cliReader, nodegitReader } from "../../kernel/git/reader.ts";
import { Project, tempFolder, testWith } from "../support/project.ts";

describe.each([
  ["git", cliReader],
  ["git, cached", (root) => cachedReader(cliReader(root))],
  ["nodegit", nodegitReader],
])("the %s reader", (name, open) => {
  testWith(name.split(",")[0])("reads refs, ancestry and blobs, and sees what is written after it opens", async () => {
    const project = new Project({ "a.bin": Buffer.from([0, 10, 255]), empty: "" });
    const reader = await open(project.root);
    const first = project.git("rev-parse", "HEAD");
    const second = project.commit({ b: "b" });
    expect(await reader.resolveCommit("refs/heads/main")).toBe(second);
    expect([await reader.resolveCommit("refs/heads/none"), await reader.resolveCommit("1".repeat(40))]).toEqual([
      undefined,
      undefined,
    ]);
    expect(await reader.resolveTree(first)).toBe(project.git("rev-parse", `${first}^{tree}`));
    expect(
      await Promise.all(
        [
          [first, second],
          [second, first],
          [first, first],
        ].map(([a, b]) => reader.isAncestor(a, b)),
      ),
    ).toEqual([true, false, true]);
    const ids = ["a.bin", "empty"].map((path) => project.git("rev-parse", `HEAD:${path}`));
    expect(await reader.blobs(ids.slice(1))).toEqual([Buffer.alloc(0)]);
    expect(await reader.blobs(ids)).toEqual([Buffer.from([0, 10, 255]), Buffer.alloc(0)]);
  });
});

test("a snapshot holds untracked and hidden edits, and leaves the index alone", async () => {
  const project = new Project({
    ".gitignore": "ignored\n",
    "a é.txt": "1\n2\n3\n",
    moved: "same\n".repeat(9),
    link: "x\n",
  });
  project.git("update-index", "--assume-unchanged", "a é.txt");
  project.write({
    "a é.txt": "1\ntwo\n3\n4\n",
    ignored: "x",
    moved: null,
    "new/place": "same\n".repeat(9),
    link: null,
  });
  symlinkSync("a é.txt", join(project.root, "link"));
  const index = project.git("ls-files", "-sv");
  const repository = await Repository.open(project.root);
  const { files } = await readChange(repository, "HEAD", await snapshotCheckout(repository));
  expect(files).toMatchObject([
    { path: "a é.txt", changedLines: [2, 4], churn: 3 },
    { path: "link", before: "x\n", after: null },
    { path: "moved", after: null },
    { path: "new/place", movedFrom: "moved", churn: 0 },
  ]);
  expect(project.git("ls-files", "-sv")).toBe(index);
});

test("a worktree has the submodules of a shallow clone, and nothing from its last use", async () => {
  const library = new Project({ "lib.txt": "lib\n" });
  const origin = new Project({ ".gitignore": "junk\n" });
  const local = ["-c", "protocol.file.allow=always"];
  origin.git(...local, "submodule", "add", "-q", library.root, "vendor/lib");
  const head = origin.commit();
  const clone = tempFolder();
  origin.git(...local, "clone", "-q", "--depth=1", "--recurse-submodules", `file://${origin.root}`, clone);
  const repository = await Repository.open(clone);
  await withTemporaryCheckout(repository, head, async (root) => writeFileSync(join(root, "junk"), ""));
  await withTemporaryCheckout(repository, head, async (root) => {
    expect([readFileSync(join(root, "vendor/lib/lib.txt"), "utf8"), existsSync(join(root, "junk"))]).toEqual([
      "lib\n",
      false,
    ]);
  });
});

test("a worktree that destroys its copy of the history leaves the next one whole", async () => {
  const project = new Project({ "a.txt": "1\n" });
  const head = project.commit({ "a.txt": "2\n" });
  const repository = await Repository.open(project.root);
  await withTemporaryCheckout(repository, head, async (root) => {
    const packs = join(root, ".git/objects/pack");
    for (const name of readdirSync(packs)) writeFileSync(join(packs, name), "");
  });
  const show = async (root) => project.git("-C", root, "show", "HEAD~:a.txt");
  expect(await withTemporaryCheckout(repository, head, show)).toBe("1");
});

test.each(["--depth=2", "--filter=blob:none", "--filter=tree:0"])(
  "git works in a worktree of a clone made with %s",
  async (flag) => {
    const origin = new Project({ "a.txt": "1\n" });
    origin.git("config", "uploadpack.allowFilter", "true");
    origin.commit({ "a.txt": "2\n" });
    const head = origin.commit({ "a.txt": "3\n", large: randomBytes(1_500_000).toString("hex") });
    const clone = tempFolder();
    origin.git("clone", "-q", flag, `file://${origin.root}`, clone);
    const repository = await Repository.open(clone);
    const inWorktree = (...args) =>
      withTemporaryCheckout(repository, head, async (root) => origin.git("-C", root, ...args));
    expect(await inWorktree("show", "HEAD:a.txt")).toBe("3");
    // The history is shared, and not copied again.
    expect(await inWorktree("count-objects", "-v")).toMatch(/in-pack: 0\n.*alternate: /s);
    if (flag.startsWith("--depth")) origin.git("-C", clone, "fetch", "-q", "--unshallow");
    expect(await inWorktree("rev-list", "--count", "HEAD")).toBe("3");
  },
);
