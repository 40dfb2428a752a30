import { type Forge, type Site, StepFailed } from "forge-agent";
import type { SiteSetup } from "#kernel";
import { writeEnvFile } from "./env-file.js";
import { installLinters } from "./linters.js";
import { setUp } from "./set-up.js";
import { createWorkspace } from "./workspace.js";

/** Sets up every project in a site. A failed set-up returns false and doesn't throw, since the task may be to fix it. */
export async function setUpSite(
  forge: Forge,
  site: Site,
  { projects, tree, linters, signal }: SiteSetup,
): Promise<boolean> {
  const inherited = { ...site.env };
  let succeeded = true;
  for (const project of projects) {
    const workspace = createWorkspace(forge, site, project, tree, signal);
    try {
      await setUp(project, workspace, site);
    } catch (error) {
      if (!(error instanceof StepFailed)) throw error;
      succeeded = false;
    }
    if (linters) await installLinters(project, workspace, site);
    await writeEnvFile(site, project, workspace, inherited);
  }
  return succeeded;
}
