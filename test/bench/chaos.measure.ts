import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { survive } from "../support/chaos.ts";
import { tempFolder } from "../support/project.ts";
import { adds, tinyProject } from "../support/tiny.ts";

const KILLS = Number(process.env.FORGE_TEST_KILLS ?? 200);

test("kill -9 at random moments", async () => {
  let [killed, seed] = [0, 0];
  while (killed < KILLS) killed += await survive(++seed, 8);
  console.log(`${killed} kills over ${seed} seeds, and every invariant held`);
});

// It mounts a small file system, so it needs root.
test("a disk that fills", async () => {
  const disk = tempFolder();
  execSync(`mount -t tmpfs -o size=8m tmpfs ${disk}`);
  try {
    const project = tinyProject({
      worker: `${adds("E1")}; [ -e ${disk}/filler ] || cat /dev/zero > ${disk}/filler; true`,
    });
    const env = { XDG_CACHE_HOME: disk };
    const full = await project.forge(["run", "--once"], { env });
    console.log(`With the disk full:\n${full.stdout}${full.stderr}`);
    expect([full.code, project.has("E1.txt")]).toEqual([1, false]);
    execSync(`: > ${disk}/filler`);
    expect((await project.run([], { env })).outcome.kind).toBe("done");
    project.git("fsck", "--strict");
  } finally {
    execSync(`umount ${disk}`);
  }
});
