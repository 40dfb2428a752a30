import { posix } from "node:path";
import { type Change, type Finding, finding, type NotChecked, type Plugin, type Tree } from "forge-agent";
import { relativeTo } from "#kernel";
import type { LockFormat } from "#syntax";
import { allLanguages, isInTestData } from "#syntax";

const MISMATCHES_SHOWN = 3;

/** Reads a file whatever its size. Lock files are often larger than a tree will read. */
type ReadLock = (tree: Tree, path: string) => Promise<string>;

async function loadFormats(): Promise<LockFormat[]> {
  const modules = allLanguages().flatMap(({ locks }) => locks ?? []);
  return (await Promise.all(modules.map(async (url): Promise<LockFormat[]> => (await import(url)).default))).flat();
}

/** The lock files that both sides have, and that changed or have a changed manifest. */
function affectedLocks({ base, head, files }: Change, { name, manifests }: LockFormat): string[] {
  const inputs = files.filter(({ path }) => [name, ...manifests].includes(posix.basename(path)));
  if (inputs.length === 0) return [];
  return head.paths
    .filter((lock) => posix.basename(lock) === name && base.has(lock) && !isInTestData(lock))
    .filter((lock) => inputs.some(({ path }) => relativeTo(posix.dirname(lock), path)));
}

/** Compares each affected lock file with its manifests, on both sides of a change. */
export async function checkLockFiles(change: Change, read: ReadLock) {
  const not_checked: NotChecked[] = [];
  /** The manifests for which the change brought some lock file up to date. */
  const relocked = new Set<string>();
  const outdated: { manifest: string; found: Finding }[] = [];
  for (const format of await loadFormats())
    for (const file of affectedLocks(change, format)) {
      const folder = posix.dirname(file);
      const compare = async (tree: Tree) =>
        format.mismatches(await read(tree, file), tree.within(folder), tree).catch(() => undefined);
      const now = await compare(change.head);
      const manifest = posix.join(folder, format.manifests[0] ?? "");
      if (now?.length === 0) {
        if (change.base.blobId(file) !== change.head.blobId(file)) relocked.add(manifest);
        continue;
      }
      if (!now || (await compare(change.base))?.length !== 0) {
        const why = now ? "it didn't match its manifest before the change" : "Forge can't compare it with its manifest";
        not_checked.push({ what: file, why });
        continue;
      }
      const message = `${file} no longer matches its manifest: ${now.slice(0, MISMATCHES_SHOWN).join("; ")}.`;
      const fix = `Run \`${format.command}\`${folder === "." ? "" : ` in ${folder}`}, and keep the updated ${format.name}.`;
      outdated.push({
        manifest,
        found: finding("lock_outdated", "fail", message, { check: "proof-lock-files", file, fix }),
      });
    }
  // Beside the lock file that was updated, another may be left over from an earlier package manager.
  const findings = outdated.map(
    ({ manifest, found }): Finding => (relocked.has(manifest) ? { ...found, severity: "note" } : found),
  );
  return { findings, not_checked };
}

export default {
  name: "proof-lock-files",
  apiVersion: 1,
  description: "Finds a lock file that matched its manifest at the base, and no longer does.",
  required: true,
  apply(forge) {
    const read: ReadLock = async (tree, path) =>
      (await tree.read(path)) ?? forge.repository.git(["cat-file", "blob", `${tree.id}:${path}`]);
    forge.hooks.conclude.tapPromise("proof-lock-files", async ({ change }) =>
      change.oversized ? undefined : checkLockFiles(change, read),
    );
  },
} satisfies Plugin;
