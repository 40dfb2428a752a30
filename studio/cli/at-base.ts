import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join, posix, relative } from "node:path";
import { CONFIG_FILES, type Config, type OpenOptions, type Repository, type Session, withCopy } from "forge-agent";
import type { Call } from "./call.js";

/** Opens Forge with the config and plugins of a commit, so that no change judges itself. */
export async function withConfigOf<T>(
  call: Call,
  repository: Repository,
  commit: string,
  options: Partial<OpenOptions>,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const open = (more: Partial<OpenOptions> = {}) => call.open({ cwd: call.cwd, ...options, ...more });
  if (options.configFile !== undefined) return work(await open());
  const folders = ["."];
  for (const name of relative(repository.root, call.cwd)
    .split("/")
    .filter((step) => step && step !== ".."))
    folders.push(posix.join(folders.at(-1) ?? "", name));
  const places = folders.flatMap((folder) =>
    [...CONFIG_FILES, "studio/backlog.yaml"].map((file) => posix.join(folder, file)),
  );
  const isManifest = (path: string) => posix.basename(path) === "package.json";
  const found = await Promise.all([
    repository.ask(["ls-tree", "--name-only", commit, "--", ...places.filter((path) => !isManifest(path))]),
    repository.ask(["grep", "-lE", '"forge"[[:space:]]*:', commit, "--", ...places.filter(isManifest)]),
  ]);
  if (!found.some(Boolean)) return work(await open({ configRoot: null }));
  return withCopy(repository, commit, async (configRoot) => {
    // A plugin in the repository may import what is installed beside it.
    for (const modules of folders.map((folder) => join(folder, "node_modules")))
      if (existsSync(join(repository.root, modules)))
        await symlink(join(repository.root, modules), join(configRoot, modules)).catch(() => {});
    return work(await open({ configRoot }));
  });
}

/** Outside the loop, a proof is isolated only where `docker` or `os` is named. */
export const namedIsolation = ({ isolation }: Config): string => (isolation === "auto" ? "none" : isolation);
