import { existsSync } from "node:fs";
import { copyFile, lstat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment, Workspace } from "forge-agent";
import { readRecord, runStep } from "forge-agent/kit";
import type { Target } from "./targets.js";

export async function setup(workspace: Workspace): Promise<Environment> {
  // Cargo tells fresh from stale by file times alone, so a target folder must serve one worktree only.
  const target = join(workspace.cache, "target");
  const env = {
    CARGO_TARGET_DIR: target,
    CARGO_BUILD_BUILD_DIR: target,
    CARGO_TERM_COLOR: "never",
    CARGO_TERM_QUIET: "false",
    CARGO_TERM_VERBOSE: "false",
    INSTA_UPDATE: "no",
  };
  if (workspace.commands.setup) await runStep(workspace, workspace.commands.setup, { env });
  else await fetchOnce(workspace, env);
  return env;
}

/** Where the project commits no lock file, trees with the same manifests share one: the user's, if they have it. */
async function fetchOnce(workspace: Workspace, env: Environment): Promise<void> {
  const { tree, dir, checkout } = workspace;
  const manifests = tree.paths.filter((path) =>
    /(^|\/)(Cargo\.(toml|lock)|rust-toolchain(\.toml)?|\.cargo\/config(\.toml)?)$/.test(path),
  );
  const copyLock = async (from: string, to: string) => {
    if (!tree.has("Cargo.lock") && existsSync(join(from, "Cargo.lock")))
      await copyFile(join(from, "Cargo.lock"), join(to, "Cargo.lock"));
  };
  const fetched = await workspace.once(
    [checkout, manifests.map((path) => [path, tree.blobId(path)])],
    async (folder) => {
      await copyLock(checkout, dir);
      await runStep(workspace, `cargo fetch --target "$(rustc -vV | sed -n 's/^host: //p')"`, { env });
      await copyLock(dir, folder);
    },
  );
  await copyLock(fetched, dir);
}

/**
 * Cargo misses a link that now leads to an older file, and data that a macro or a build script reads without saying so.
 * Where anything but plain source differs from the tree last built here, the crates' roots are marked as changed.
 */
export async function expireBuilds({ tree, dir, cache }: Workspace, targets: Target[]): Promise<void> {
  const record = join(cache, "built.json");
  const now = Object.fromEntries(tree.paths.map((path) => [path, tree.blobId(path)]));
  const last = (await readRecord<typeof now>(record)) ?? {};
  const changed = Object.keys({ ...last, ...now }).filter((path) => last[path] !== now[path]);
  if (changed.length === 0) return;
  const isPlain = async (path: string) =>
    path.endsWith(".rs") && path in last && (await lstat(join(dir, path)).catch(() => undefined))?.isFile();
  if (!(await Promise.all(changed.map(isPlain))).every(Boolean))
    await Promise.allSettled(
      targets
        .map(({ root }) => root)
        .filter(tree.has)
        .map((root) => utimes(join(dir, root), new Date(), new Date())),
    );
  await writeFile(record, JSON.stringify(now));
}
