import { mkdir } from "node:fs/promises";
import { delimiter } from "node:path";
import type { Site, Toolchain, Workspace } from "forge-agent";
import type { Project } from "#kernel";

export const setUp = (project: Project, workspace: Workspace, site?: Site): Promise<void> =>
  runSetupStep(async (online) => project.toolchain.setup?.(online), workspace, site);

/**
 * Runs a step that installs something. It can reach the registries, whatever `project.sandbox.network` says. The
 * variables that it returns are added to the workspace, and to `site` if one is given.
 */
export async function runSetupStep(
  step: NonNullable<Toolchain["setup"]>,
  workspace: Workspace,
  site?: Site,
): Promise<void> {
  const folders = [workspace.cache, workspace.shared, workspace.reports];
  await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true })));
  const run: Workspace["run"] = (command, options) =>
    workspace.run(command, { ...options, sandbox: { network: "allowlist", ...options?.sandbox } });
  const added = await step({ ...workspace, run });
  Object.assign(workspace.env, added);
  if (!site || !added) return;
  const searchPath = [added.PATH, site.env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  Object.assign(site.env, added, { PATH: [...new Set(searchPath)].join(delimiter) });
}
