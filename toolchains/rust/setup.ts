import { existsSync } from "node:fs";
import { copyFile, lstat, readlink, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Environment, StepFailed, type Workspace } from "forge-agent";
import { quote, runStep } from "forge-agent/kit";
import { readJsonFile } from "#kit";
import type { Target } from "./targets.js";
import { selectRust } from "./version.js";

export async function setup(workspace: Workspace): Promise<Environment> {
  // Cargo tells fresh from stale by file times alone, so a target folder must serve one worktree only.
  const target = join(workspace.cache, "target");
  const env = {
    ...(await selectRust(workspace)).env,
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

/** If the project commits no lock file, trees with the same manifests share one: the user's, if they have it. */
async function fetchOnce(workspace: Workspace, env: Environment): Promise<void> {
  const { tree, dir, checkout } = workspace;
  const manifests = tree.paths.filter((path) =>
    /(^|\/)(Cargo\.(toml|lock)|rust-toolchain(\.toml)?|\.cargo\/config(\.toml)?)$/.test(path),
  );
  const copyLock = async (from: string, to: string) => {
    if (!tree.has("Cargo.lock") && existsSync(join(from, "Cargo.lock")))
      await copyFile(join(from, "Cargo.lock"), join(to, "Cargo.lock"));
  };
  const key = [checkout, manifests.map((path) => [path, tree.blobId(path)])];
  const fetched = await workspace.once(key, async (folder) => {
    await copyLock(checkout, dir);
    await fetchCrates(workspace, env);
    await copyLock(dir, folder);
  });
  await copyLock(fetched, dir);
  // A sandbox for workers has other downloads than one for proofs.
  const { CARGO_HOME } = workspace.env;
  const downloads = CARGO_HOME && (await readlink(join(CARGO_HOME, "registry")).catch(() => undefined));
  if (downloads) await workspace.once([key, downloads], () => fetchCrates(workspace, env));
}

/** If a sandbox can't fetch a crate, as when it is offline or has no SSH key, the user may have it already. */
async function fetchCrates(workspace: Workspace, env: Environment): Promise<void> {
  const fetch = `cargo fetch --target "$(rustc -vV | sed -n 's/^host: //p')"`;
  await runStep(workspace, fetch, { env }).catch(async (error: unknown) => {
    const users = workspace.env.FORGE_CARGO_DOWNLOADS;
    if (!users || !(error instanceof StepFailed)) throw error;
    const folders = ["registry/index", "registry/cache", "git/db"];
    const readable = folders.map((folder) => join(fileURLToPath(users), folder));
    const copies = folders.map((folder, at) => `cp -Rn ${quote(readable[at] ?? "")} "$CARGO_HOME/${dirname(folder)}/"`);
    await workspace.run(copies.join("; "), { sandbox: { readable } });
    if ((await workspace.run(`${fetch} --offline`, { env })).exitCode !== 0) throw error;
  });
}

/**
 * Cargo misses a link that now leads to an older file, and data that a macro or a build script reads without saying so.
 * If anything but plain source differs from the tree last built here, the crates' roots are marked as changed.
 */
export async function expireBuilds({ tree, dir, cache }: Workspace, targets: Target[]): Promise<void> {
  const record = join(cache, "built.json");
  const now = Object.fromEntries(tree.paths.map((path) => [path, tree.blobId(path)]));
  const last = (await readJsonFile<typeof now>(record)) ?? {};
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
