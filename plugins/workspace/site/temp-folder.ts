import { mkdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { digest, requireDiskSpace } from "#kernel";

/** A socket's path has at most 104 bytes, and tools add about 50 of their own to TMPDIR. That of macOS is too long. */
const LONGEST_TEMP_ROOT = 32;

/** The same key always gives the same folder, so a crash leaves at most one for each worktree. */
export async function resolveTempFolder(key: string): Promise<string> {
  const usual = await realpath(tmpdir());
  const root = Buffer.byteLength(usual) > LONGEST_TEMP_ROOT ? await realpath("/tmp") : usual;
  return join(root, `forge-${digest(key).slice(0, 10)}`);
}

/** Ignores errors, since a leftover temp folder does no harm. */
export const removeTemp = (temp: string) => rm(temp, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});

/** Makes an empty temp folder that only this user can read. */
export async function makeTempFolder(key: string): Promise<string> {
  const temp = await resolveTempFolder(key);
  requireDiskSpace(dirname(temp));
  await rm(temp, { recursive: true, force: true });
  await mkdir(temp, { mode: 0o700 });
  return temp;
}
