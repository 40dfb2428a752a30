import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { openForge } from "#internal";
import { readChange } from "#kernel";
import { cliReader, nodegitReader } from "../../dist/kernel/git/reader.js";
import { builtins } from "../../dist/plugins/builtins.js";
import { sideBySide, tell } from "../support/measure.ts";
import { Project, tempFolder } from "../support/project.ts";

const FILES = 100_000;

test("git work in a large repository", async () => {
  const project = new Project();
  const entries = Array.from(
    { length: FILES },
    (_, index) => `M 100644 inline d${index % 500}/f${index}.txt\ndata <<.\n${index}\n.\n`,
  );
  execSync("git fast-import --quiet --force", {
    cwd: project.root,
    input: `commit refs/heads/large\ncommitter a <a@example.com> 0 +0000\ndata 0\n${entries.join("")}`,
  });
  const { forge, close } = await openForge({ cwd: project.root, builtins });
  const { repository } = forge;
  const commit = await repository.resolve("large");
  const place = { commit, isolation: "none", signal: new AbortController().signal };
  const attempt = async (round) => {
    const tree = await forge.withSite({ ...place, purpose: "work" }, (site) => {
      writeFileSync(join(site.root, "d0/f0.txt"), `${round}`);
      return site.snapshot();
    });
    await readChange(repository, commit, await repository.commit(tree, [commit], "Attempt"));
    await forge.withSite({ ...place, purpose: "proof", tree }, async () => {});
  };
  await attempt(-1);
  const [ours, theirs] = await sideBySide(3, attempt, () =>
    project.git("worktree", "add", "-q", "--detach", tempFolder(), commit),
  );
  tell(
    `An attempt's git work on ${FILES} files (two reused worktrees, snapshot, diff), against git worktree add`,
    ours,
    theirs,
    "at most 1",
  );

  const readers = [await nodegitReader(project.root), cliReader(project.root)];
  const ids = project.git("ls-tree", "--object-only", "large:d1").split("\n");
  const reads = {
    "a ref": (reader) => reader.resolveCommit("refs/heads/large"),
    "4 blobs": (reader) => reader.blobs(ids.slice(0, 4)),
    "16 blobs": (reader) => reader.blobs(ids.slice(0, 16)),
  };
  for (const [what, read] of Object.entries(reads)) {
    const [library, program] = await sideBySide(50, ...readers.map((reader) => () => read(reader)));
    tell(`Reading ${what}, nodegit against git`, library * 1000, program * 1000, "use the faster", "ms");
  }
  await close();
});
