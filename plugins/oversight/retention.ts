import { readdir, rm, stat } from "node:fs/promises";
import { join, parse } from "node:path";
import { type Forge, type Plugin, setting } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { EPICS_VIEW, type EpicStatus } from "#kernel";

const RETENTION = setting(
  "retention",
  z
    .strictObject({
      days: z
        .number()
        .nonnegative()
        .default(14)
        .describe(
          "Days for which an epic's logs and transcripts, a landed one's attempts, and unused dependencies are kept.",
        ),
      epics: z
        .number()
        .int()
        .nonnegative()
        .default(100)
        .describe("The most landed epics to keep these for. The same limit applies to other epics."),
    })
    .prefault({}),
);

const DAY_MS = 86_400_000;
/** Folders of `.forge/` with one file for each epic. */
const EPIC_FILES = ["specs", "playtests"];

const isLanded = ({ state }: EpicStatus) => state === "done";

export default {
  name: "retention",
  apiVersion: 1,
  description: "Limits disk use. It deletes only logs, the leftovers of landed epics, and what can be rebuilt.",
  settings: [RETENTION],
  apply(forge) {
    forge.hooks.learn.tapPromise({ name: "retention", stage: STAGE.learn.retention }, async () => {
      const { days, epics } = forge.setting(RETENTION);
      await pruneEpics(forge, days, epics, isLanded);
      await pruneEpics(forge, days, epics, (row) => !isLanded(row));
      await pruneDependencies(forge, Math.max(days, 1));
      // The proof's scratch trees are objects that nothing reaches. Git drops them by its own settings.
      await forge.repository.tryGit(["gc", "--auto", "--quiet"]);
    });
    forge.addCommand({
      name: "clean",
      description: "Remove idle worktrees, unused dependencies, and the leftovers of landed epics",
      async run({ print }) {
        const epics = await pruneEpics(forge, 0, 0, isLanded);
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

/**
 * Deletes the data of epics older than `days`, or beyond the newest `maxEpics`. Returns how many lost their
 * attempts.
 */
async function pruneEpics(
  forge: Forge,
  days: number,
  maxEpics: number,
  filter: (row: EpicStatus) => boolean,
): Promise<number> {
  const stale = new Map(
    forge
      .view(EPICS_VIEW)
      .entries()
      .filter(([, row]) => row.state !== "running" && row.state !== "queued" && filter(row))
      .sort(([, a], [, b]) => b.since.localeCompare(a.since))
      .filter(([, { since }], index) => index >= maxEpics || Date.parse(since) < Date.now() - days * DAY_MS),
  );
  if (stale.size === 0) return 0;
  // The attempts of an epic that isn't done may be the only copy of some work.
  const landed = new Set([...stale].filter(([, row]) => isLanded(row)).map(([id]) => id));
  deleteBlobs(forge, new Set(stale.keys()), landed);
  await deleteEpicFiles(forge, landed);
  return deleteAttempts(forge, landed);
}

function deleteBlobs({ journal: { blobs } }: Forge, epics: Set<string>, landed: Set<string>): void {
  const keys = [...blobs.getKeys()].filter((key) => {
    // A blob's key is KIND/EPIC/NAME. An exam must outlive the work that it holds back.
    const [kind, epic = ""] = key.split("/").slice(0, -1);
    return (kind === "exam" ? landed : epics).has(epic);
  });
  if (keys.length === 0) return;
  blobs.transactionSync(() => {
    for (const key of keys) blobs.removeSync(key);
  });
}

async function deleteEpicFiles({ stateFolder }: Forge, epics: Set<string>): Promise<void> {
  for (const name of EPIC_FILES) {
    const folder = join(stateFolder, name);
    const files = await readdir(folder).catch(() => []);
    for (const file of files) if (epics.has(parse(file).name)) await rm(join(folder, file));
  }
}

/** Returns the number of epics that had attempts. */
async function deleteAttempts({ repository }: Forge, epics: Set<string>): Promise<number> {
  const epicOf = (ref: string) => ref.split("/")[3] ?? "";
  const listing = await repository.git(["for-each-ref", "--format=%(refname)", "refs/forge/attempts"]);
  const refs = listing.split("\n").filter((ref) => epics.has(epicOf(ref)));
  if (refs.length > 0)
    await repository.git(["update-ref", "--stdin"], { input: refs.map((ref) => `delete ${ref}\n`).join("") });
  return new Set(refs.map(epicOf)).size;
}

async function pruneDependencies({ cache }: Forge, days: number): Promise<number> {
  const shared = join(cache.folder, "shared");
  let removed = 0;
  const names = await readdir(shared).catch(() => []);
  const markers = names.filter((name) => name.endsWith(".ready")).map((name) => join(shared, name));
  for (const marker of markers) {
    const folder = marker.slice(0, -".ready".length);
    const isStale = (await stat(marker)).mtimeMs <= Date.now() - days * DAY_MS;
    const release = isStale && cache.locks.tryTake(folder);
    if (!release) continue;
    await rm(marker)
      .then(() => rm(folder, { recursive: true, force: true }))
      .finally(release);
    removed++;
  }
  return removed;
}
