import { copyObjects } from "../git/pack.js";
import type { Host } from "../host/host.js";

const STASH = "refs/stash";

/**
 * The object folders that git reads in place of the user's, for commands in the user's own folder. They hold what the
 * refs and the index reach, less the stash's files. The first is `to`. Nothing outside a repository.
 */
export async function provideInPlaceObjects(host: Host, root: string, to: string): Promise<string[]> {
  const { repository } = host.project;
  if (!("gitDir" in repository)) return [];
  const [tips, stash, head] = await Promise.all([
    repository.git(["rev-parse", `--exclude=${STASH}`, "--all"]),
    repository.gitOrUndefined(["rev-parse", STASH, `${STASH}^@`]),
    repository.git(["rev-parse", "--verify", "HEAD"], { cwd: root }).catch(() => undefined),
  ]);
  const refs = tips.split("\n").filter(Boolean);
  const shared = await host.worktrees.objects.provide({ commit: head, refs, uncommitted: "index" }, to);
  // `git log --all` fails without the stash's commits.
  if (stash) await copyObjects(repository, Buffer.from(`${stash}\n`), to);
  return [to, ...shared];
}
