import type { Forge } from "forge-agent";
import { tryRepository } from "#shared";
import { copyObjects } from "../worktrees/pack.js";
import { openWorktrees } from "../worktrees/worktrees.js";

const STASH = "refs/stash";

/**
 * The object folders that git reads in place of the user's, for commands in the user's own folder. They hold what the
 * refs and the index reach, less the stash's files. The first is `to`. Nothing outside a repository.
 */
export async function provideInPlaceObjects(forge: Forge, root: string, to: string): Promise<string[]> {
  const repository = tryRepository(forge);
  if (!repository) return [];
  const [tips, stash, head] = await Promise.all([
    repository.git(["rev-parse", `--exclude=${STASH}`, "--all"]),
    repository.gitOrUndefined(["rev-parse", STASH, `${STASH}^@`]),
    repository.git(["rev-parse", "--verify", "HEAD"], { cwd: root }).catch(() => undefined),
  ]);
  const refs = tips.split("\n").filter(Boolean);
  const shared = await openWorktrees(forge).objects.provide({ commit: head, refs, uncommitted: "index" }, to);
  // `git log --all` fails without the stash's commits.
  if (stash) await copyObjects(repository, Buffer.from(`${stash}\n`), to);
  return [to, ...shared];
}
