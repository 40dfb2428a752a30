import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import type { Project } from "../contracts/project.js";
import type { Site, SiteRunOptions } from "../contracts/site.js";
import type { ProjectFiles, Toolchain, Workspace } from "../contracts/toolchain.js";
import { digest } from "../data.js";
import type { Tree } from "../git/tree.js";
import type { Host } from "../host/host.js";

/** The folder that `once` is filling. Only the commands that fill it may write it, so no tree can change another's dependencies. */
const filling = new AsyncLocalStorage<string>();

function sandboxWhileFilling(more: SiteRunOptions["sandbox"]): SiteRunOptions["sandbox"] {
  const folder = filling.getStore();
  return folder ? { ...more, writable: [folder, ...(more?.writable ?? [])], cleanCaches: true } : more;
}

export const projectFiles = ({ path, commands, overridden }: Project, top: Tree): ProjectFiles => ({
  path,
  tree: top.within(path),
  top,
  commands,
  overridden,
});

/** One project's view of a site. */
export function createWorkspace(host: Host, site: Site, project: Project, tree: Tree, signal: AbortSignal): Workspace {
  const dir = join(site.root, project.path);
  const shared = join(host.cache.folder, "shared");
  const reports = join(site.temp, "reports");
  const env = { ...site.env, FORGE_REPORT_DIR: reports };
  return {
    root: site.root,
    dir,
    ...projectFiles(project, tree),
    checkout: join(host.project.root, project.path),
    cache: join(site.cache, `${project.toolchain.name}-${digest(project.path).slice(0, 6)}`),
    shared,
    temp: site.temp,
    reports,
    env,
    run: (command, options) =>
      site.run(command, {
        cwd: dir,
        seconds: host.secondsFor("test"),
        signal,
        ...options,
        env: { ...env, ...options?.env },
        sandbox: sandboxWhileFilling(options?.sandbox),
      }),
    async once(key, fill) {
      const folder = join(shared, `${project.toolchain.name}-${digest(key)}`);
      await host.cache.locks.withLock(folder, signal, async () => {
        if (!existsSync(`${folder}.ready`)) {
          await rm(folder, { recursive: true, force: true });
          await mkdir(folder, { recursive: true });
          await filling.run(folder, () => fill(folder));
        }
        // Its time tells clean-up when the folder was last used.
        await writeFile(`${folder}.ready`, "");
      });
      return folder;
    },
  };
}

export const setUp = (project: Project, workspace: Workspace, site?: Site): Promise<void> =>
  runSetupStep((own) => project.toolchain.setup(own), workspace, site);

/** Set-up reaches the registries, whatever `network` says. Its variables stay with the workspace, and with `site`. */
export async function runSetupStep(step: Toolchain["setup"], workspace: Workspace, site?: Site): Promise<void> {
  await Promise.all(
    [workspace.cache, workspace.shared, workspace.reports].map((folder) => mkdir(folder, { recursive: true })),
  );
  const added = await step({
    ...workspace,
    run: (command, options) =>
      workspace.run(command, {
        ...options,
        sandbox: { network: "allowlist", ...options?.sandbox },
      }),
  });
  Object.assign(workspace.env, added);
  if (!site || !added) return;
  const folders = [added.PATH, site.env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  Object.assign(site.env, added, { PATH: [...new Set(folders)].join(delimiter) });
}
