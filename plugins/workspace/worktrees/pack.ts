import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Repository } from "forge-agent";

/** `git rev-list --objects` of these revisions. It skips what a partial clone lacks, and fetches nothing. */
export async function listObjects(repository: Repository, revisions: string[], flags: string[] = []): Promise<Buffer> {
  const { code, stdout, stderr } = await repository.tryGit(
    ["--no-replace-objects", "rev-list", "--objects", "--no-object-names", "--missing=allow-any", ...flags, "--stdin"],
    { input: revisions.map((revision) => `${revision}\n`).join("") },
  );
  if (code !== 0) throw new Error(`git rev-list: ${stderr}`);
  return stdout;
}

/** Copies the listed objects into the object folder `to`. */
export async function copyObjects(repository: Repository, ids: Buffer, to: string, { sync = false } = {}) {
  await mkdir(join(to, "pack"), { recursive: true });
  if (ids.length === 0) return;
  // Git writes the pack in its own object folder first, and can't move it from there to another disk.
  const env = {
    GIT_OBJECT_DIRECTORY: to,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: joinObjectFolders([join(repository.gitDir, "objects")]),
  };
  const settings = sync ? [] : ["-c", "core.fsync=none"];
  // The deltas that exist are reused, and no time goes into finding more.
  const flags = ["--quiet", "--window=0", "--delta-base-offset"];
  await repository.git([...settings, "pack-objects", ...flags, join(to, "pack/pack")], { env, input: ids });
}

/** A value for GIT_ALTERNATE_OBJECT_DIRECTORIES. */
export const joinObjectFolders = (folders: string[]): string =>
  folders.map((folder) => (folder.includes(":") ? JSON.stringify(folder) : folder)).join(":");
