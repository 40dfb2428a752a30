import type { Forge } from "forge-agent";
import { sweepScratch } from "#kernel";
import { openWorktrees } from "../worktrees/worktrees.js";
import { removeTemp, resolveTempFolder } from "./temp-folder.js";

/** Cleans up after processes that were killed: saves their workers' files, and removes their temp folders. */
export async function cleanUpSites(
  forge: Pick<Forge, "cache" | "repository">,
  { removeWorktrees = false } = {},
): Promise<{ removed: number; busy: number }> {
  await sweepScratch(forge.cache.folder);
  const { idle, busy } = await openWorktrees(forge).eachIdle(async (checkout) => {
    await removeTemp(await resolveTempFolder(checkout.root));
    if (removeWorktrees) await checkout.remove();
  });
  return { removed: removeWorktrees ? idle : 0, busy };
}
