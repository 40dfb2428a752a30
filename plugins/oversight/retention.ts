import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { EPICS_VIEW, type Forge, type Plugin, setting } from "forge-agent";
import { z } from "zod";

const RETENTION = setting(
  "retention",
  z
    .strictObject({
      days: z
        .number()
        .nonnegative()
        .default(14)
        .describe("Days for which a landed epic's attempts, logs and transcripts, and unused dependencies, are kept."),
      epics: z.number().int().nonnegative().default(100).describe("Landed epics for which they are kept, at most."),
    })
    .prefault({}),
);

const DAY_MS = 86_400_000;
const SWEEP_EVERY = 25;

export default {
  name: "retention",
  apiVersion: 1,
  description: "Bounds disk use. It drops only what a landed epic left, and what can be made again.",
  settings: [RETENTION],
  apply(forge) {
    let ended = 0;
    const sweep = async () => {
      const { days, epics } = forge.setting(RETENTION);
      await pruneEpics(forge, days, epics);
      await pruneDependencies(forge, Math.max(days, 1));
    };
    forge.hooks.learn.tapPromise({ name: "retention", stage: 100 }, async () => {
      if (ended++ % SWEEP_EVERY === 0) await sweep();
    });
    forge.addCommand({
      name: "clean",
      description: "Remove idle worktrees, unused dependencies, and what landed epics left",
      async run({ print }) {
        const epics = await pruneEpics(forge, 0, 0);
        const { removed, busy } = await forge.removeIdleWorktrees();
        const dependencies = busy > 0 ? 0 : await pruneDependencies(forge, 0);
        const kept = busy > 0 ? ` ${busy} worktrees are in use, and stay.` : "";
        print(
          { worktrees: removed, dependencies, epics },
          `Removed ${removed} worktrees, ${dependencies} sets of dependencies, and the attempts of ${epics} landed epics.${kept}`,
        );
      },
    });
  },
} satisfies Plugin;

/** An epic that isn't done keeps everything: its attempts may be the only copy of some work. */
async function pruneEpics(forge: Forge, days: number, most: number): Promise<number> {
  const landed = forge
    .view(EPICS_VIEW)
    .entries()
    .filter(([, { state }]) => state === "done")
    .sort(([, a], [, b]) => b.since.localeCompare(a.since));
  const stale = new Set(
    landed
      .filter(([, { since }], index) => index >= most || Date.parse(since) < Date.now() - days * DAY_MS)
      .map(([id]) => id),
  );
  if (stale.size === 0) return 0;
  const refs = (await forge.repository.git(["for-each-ref", "--format=%(refname)", "refs/forge/attempts"]))
    .split("\n")
    .filter((ref) => stale.has(ref.split("/")[3] ?? ""));
  if (refs.length > 0)
    await forge.repository.git(["update-ref", "--stdin"], { input: refs.map((ref) => `delete ${ref}\n`).join("") });
  // A blob's key is KIND/EPIC/NAME.
  const { blobs } = forge.journal;
  const keys = [...blobs.getKeys()].filter((key) => key.split("/").length > 2 && stale.has(key.split("/")[1] ?? ""));
  blobs.transactionSync(() => {
    for (const key of keys) blobs.removeSync(key);
  });
  return new Set(refs.map((ref) => ref.split("/")[3])).size;
}

async function pruneDependencies({ cache }: Forge, days: number): Promise<number> {
  const shared = join(cache.folder, "shared");
  let removed = 0;
  for (const mark of (await readdir(shared).catch(() => []))
    .filter((name) => name.endsWith(".ready"))
    .map((name) => join(shared, name))) {
    const folder = mark.slice(0, -".ready".length);
    const release = (await stat(mark)).mtimeMs <= Date.now() - days * DAY_MS && cache.locks.tryTake(folder);
    if (!release) continue;
    await rm(mark)
      .then(() => rm(folder, { recursive: true, force: true }))
      .finally(release);
    removed++;
  }
  return removed;
}
