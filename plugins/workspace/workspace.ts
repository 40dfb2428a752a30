import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Forge, Site, SiteRunOptions, Tree, Workspace } from "forge-agent";
import { digest, type Project } from "#kernel";

/**
 * The folder that `once` is filling. Only the commands that fill it may write to it, so that one tree can't change
 * another's dependencies.
 */
const filling = new AsyncLocalStorage<string>();

function sandboxWhileFilling(more: SiteRunOptions["sandbox"]): SiteRunOptions["sandbox"] {
  const folder = filling.getStore();
  return folder ? { ...more, writable: [folder, ...(more?.writable ?? [])], cleanCaches: true } : more;
}

/** Returns one project's view of a site. `tree` holds the whole repository's files. */
export function createWorkspace(
  forge: Pick<Forge, "cache" | "repository" | "secondsFor">,
  site: Site,
  project: Project,
  tree: Tree,
  signal: AbortSignal,
): Workspace {
  const dir = join(site.root, project.path);
  const shared = join(forge.cache.folder, "shared");
  const reports = join(site.temp, "reports");
  const env = { ...site.env, FORGE_REPORT_DIR: reports };
  return {
    root: site.root,
    dir,
    path: project.path,
    tree: tree.within(project.path),
    top: tree,
    commands: project.commands,
    overridden: project.overridden,
    checkout: join(forge.repository.root, project.path),
    cache: join(site.cache, `${project.toolchain.name}-${digest(project.path).slice(0, 6)}`),
    shared,
    temp: site.temp,
    reports,
    env,
    run: (command, options) =>
      site.run(command, {
        cwd: dir,
        seconds: forge.secondsFor("test"),
        signal,
        ...options,
        env: { ...env, ...options?.env },
        sandbox: sandboxWhileFilling(options?.sandbox),
      }),
    async once(key, fill) {
      const folder = join(shared, `${project.toolchain.name}-${digest(key)}`);
      await forge.cache.locks.withLock(folder, signal, async () => {
        if (!existsSync(`${folder}.ready`)) {
          await rm(folder, { recursive: true, force: true });
          await mkdir(folder, { recursive: true });
          await filling.run(folder, () => fill(folder));
        }
        // The marker's modification time tells clean-up when the folder was last used.
        await writeFile(`${folder}.ready`, "");
      });
      return folder;
    },
  };
}
