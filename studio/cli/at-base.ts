import { existsSync, realpathSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join, posix, relative } from "node:path";
import {
  BACKLOG_FILE,
  CONFIG_FILES,
  type OpenOptions,
  type Repository,
  type Session,
  UsageError,
  withTemporaryCheckout,
  yamlNames,
} from "forge-agent";
import type { Call } from "./call.js";
import { consentOptions } from "./consent.js";

/** Opens Forge with the config and plugins of a commit, so that no change judges itself. */
export async function withConfigOf<T>(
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
  const places = placesOf(call, repository, [...CONFIG_FILES, ...yamlNames(BACKLOG_FILE)]);
  const found = await Promise.all([
    repository.gitOrUndefined(["ls-tree", "--name-only", commit, "--", ...places.filter((path) => !isManifest(path))]),
    repository.gitOrUndefined(["grep", "-lE", '"forge"[[:space:]]*:', commit, "--", ...places.filter(isManifest)]),
  ]);
  if (!found.some(Boolean)) return work(await open({ configRoot: null }));
  return withTemporaryCheckout(repository, commit, async (configRoot) => {
    // A plugin in the repository may import what is installed beside it.
    for (const modules of placesOf(call, repository, ["node_modules"]))
      if (existsSync(join(repository.root, modules)))
        await symlink(join(repository.root, modules), join(configRoot, modules)).catch(() => {});
    const session = await open({ configRoot }).catch((error: unknown) => {
      if (!(error instanceof UsageError && error.message.includes(configRoot))) throw error;
      // The copy is no file that anyone could fix.
      throw new UsageError(
        `${error.message.replaceAll(`${configRoot}/`, "")} That is the config of the base, ${commit.slice(0, 10)}: to use a fixed one, pass --config FILE.`,
      );
    });
    return work(session);
  });
}

/** The checkout's config file, where it isn't the commit's. */
export async function unreadConfig(call: Call, repository: Repository, commit: string): Promise<string | undefined> {
  const path = placesOf(call, repository, CONFIG_FILES).find(
    (place) => !isManifest(place) && existsSync(join(repository.root, place)),
  );
  if (!path) return undefined;
  const [own, based] = await Promise.all([
    repository.gitOrUndefined(["hash-object", "--", path]),
    repository.gitOrUndefined(["rev-parse", `${commit}:${path}`]),
  ]);
  return own === based ? undefined : relative(call.cwd, join(repository.root, path));
}

const isManifest = (path: string) => posix.basename(path) === "package.json";

/** These names in each folder from the call's up to the top of the repository, as git writes paths. */
function placesOf({ cwd }: Call, { root }: Repository, names: readonly string[]): string[] {
  const steps = relative(root, realpathSync(cwd)).split("/").filter(Boolean);
  const folders = [...steps.map((_, up) => steps.slice(0, steps.length - up).join("/")), "."];
  return folders.flatMap((folder) => names.map((name) => posix.join(folder, name)));
}
