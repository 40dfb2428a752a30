import type { Host } from "../host/host.js";
import { sweepScratch } from "../journal/scratch.js";
import { removeTemp, resolveTempFolder } from "./temp-folder.js";

/** Cleans up after processes that were killed: saves their workers' files, and removes their temp folders. */
export async function cleanUpSites(
  host: Pick<Host, "cache" | "worktrees">,
  { removeWorktrees = false } = {},
): Promise<{ removed: number; busy: number }> {
  await sweepScratch(host.cache.folder);
  const { idle, busy } = await host.worktrees.eachIdle(async (checkout) => {
    await removeTemp(await resolveTempFolder(checkout.root));
    if (removeWorktrees) await checkout.remove();
  });
  return { removed: removeWorktrees ? idle : 0, busy };
}
