import { existsSync, realpathSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join, posix, relative } from "node:path";
import { type Repository, UsageError } from "forge-agent";
import { BACKLOG_FILE, CONFIG_FILES, yamlNames } from "#config";
import type { OpenOptions, Session } from "#internal";
import { withTemporaryCheckout } from "../../plugins/workspace/worktrees/temporary-checkout.js";
import type { Call } from "./call.js";
import { consentOptions } from "./consent.js";

/** Opens Forge with the config and plugins of `commit`, so that a change can't configure its own proof. */
export async function withConfigAt<T>(
  call: Call,
  repository: Repository,
  commit: string,
  options: Partial<OpenOptions>,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const open = (more: Partial<OpenOptions> = {}) =>
    call.open({
      cwd: call.cwd,
      base: commit,
      ...consentOptions(call, options.configFile ? undefined : commit.slice(0, 10)),
      ...options,
      ...more,
    });
  if (options.configFile !== undefined) return work(await open());
  const candidates = candidatePaths(call, repository, [...CONFIG_FILES, ...yamlNames(BACKLOG_FILE)]);
  const found = await Promise.all([
    repository.gitOrUndefined([
      "ls-tree",
      "--name-only",
      commit,
      "--",
      ...candidates.filter((path) => !isManifest(path)),
    ]),
    repository.gitOrUndefined(["grep", "-lE", '"forge"[[:space:]]*:', commit, "--", ...candidates.filter(isManifest)]),
  ]);
  if (!found.some(Boolean)) return work(await open({ configRoot: null }));
  return withTemporaryCheckout(repository, commit, async (configRoot) => {
    // A plugin in the repository may import what is installed beside it.
    for (const modules of candidatePaths(call, repository, ["node_modules"]))
      if (existsSync(join(repository.root, modules)))
        await symlink(join(repository.root, modules), join(configRoot, modules)).catch(() => {});
    const session = await open({ configRoot }).catch((error: unknown) => {
      if (!(error instanceof UsageError && error.message.includes(configRoot))) throw error;
      // Hide the temporary copy's path: the user can't edit that file.
      throw new UsageError(
        `${error.message.replaceAll(`${configRoot}/`, "")} That is the config of the base, ${commit.slice(0, 10)}. To use a corrected one, pass --config FILE.`,
      );
    });
    return work(session);
  });
}

/** Returns the path of the checkout's config file if it differs from the one in `commit`. */
export async function findIgnoredConfig(
  call: Call,
  repository: Repository,
  commit: string,
): Promise<string | undefined> {
  const path = candidatePaths(call, repository, CONFIG_FILES).find(
    (place) => !isManifest(place) && existsSync(join(repository.root, place)),
  );
  if (!path) return undefined;
  const [current, committed] = await Promise.all([
    repository.gitOrUndefined(["hash-object", "--", path]),
    repository.gitOrUndefined(["rev-parse", `${commit}:${path}`]),
  ]);
  return current === committed ? undefined : relative(call.cwd, join(repository.root, path));
}

const isManifest = (path: string) => posix.basename(path) === "package.json";

/** Returns the git path of each name in every folder from `cwd` up to the repository root. */
function candidatePaths({ cwd }: Call, { root }: Repository, names: readonly string[]): string[] {
  const segments = relative(root, realpathSync(cwd)).split("/").filter(Boolean);
  const folders = [...segments.map((_, up) => segments.slice(0, segments.length - up).join("/")), "."];
  return folders.flatMap((folder) => names.map((name) => posix.join(folder, name)));
}
