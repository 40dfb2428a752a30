import { type Forge, type Site, StepFailed, type Tree } from "forge-agent";
import type { Project } from "#kernel";
import { writeEnvFile } from "./env-file.js";
import { installLinters } from "./linters.js";
import { setUp } from "./set-up.js";
import { createWorkspace } from "./workspace.js";

/** The projects to set up in a worktree. */
interface SiteSetup {
  projects: readonly Project[];
  tree: Tree;
  /** Whether to install the projects' linters too: all, or those that read these files. */
  linters?: boolean | readonly string[];
  signal: AbortSignal;
}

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
    if (linters) await installLinters(project, workspace, { site, paths: linters === true ? undefined : linters });
    await writeEnvFile(site, project, workspace, inherited);
  }
  return succeeded;
}
