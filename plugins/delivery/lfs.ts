import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "forge-agent";

/** Uploads a commit's LFS files. Call it before a push: git leaves that to a hook, and Forge runs none. */
export async function pushLargeFiles(repository: Repository, remote: string, commit: string): Promise<void> {
  if (existsSync(join(repository.gitDir, "lfs/objects"))) await repository.git(["lfs", "push", remote, commit]);
}
