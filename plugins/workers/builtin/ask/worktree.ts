import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import envPaths from "env-paths";
import type { Forge } from "forge-agent";
import { digest } from "#kernel";
import { filterArguments } from "#shared";

/**
 * The counterpart of `cwd` in a named worktree, which is made from HEAD when first asked for.
 * It holds the user's work, so it goes in their data folder, which cache cleaners leave alone.
 */
export async function openNamedWorktree({ repository, env }: Forge, name: string, cwd: string): Promise<string> {
  const data = env.XDG_DATA_HOME ? join(env.XDG_DATA_HOME, "forge") : envPaths("forge", { suffix: "" }).data;
  const root = join(data, "sandboxes", digest(repository.gitDir).slice(0, 12), name);
  if (!existsSync(join(root, ".git"))) {
    const branch = `forge-sandbox/${name}`;
    const exists = await repository.read.resolveCommit(`refs/heads/${branch}`);
    const from = exists ? ["--force", root, branch] : ["-b", branch, root, await repository.resolve("HEAD")];
    mkdirSync(dirname(root), { recursive: true });
    await repository.git([...(await filterArguments(repository, "out")), "worktree", "add", "--quiet", ...from]);
  }
  const folder = join(root, relative(repository.root, cwd));
  mkdirSync(folder, { recursive: true });
  return realpathSync(folder);
}
