import { clip, type Site, StepFailed, Unavailable, type Workspace } from "forge-agent";
import type { Project } from "#kernel";
import { messageOf } from "#kernel";
import { runSetupStep } from "./set-up.js";

interface Options {
  site?: Site;
  /** The files to be inspected. Absent: every linter is installed. */
  paths?: readonly string[];
}

/** Installs a project's linters and formatters, after its set-up. Returns a warning for each that can't be installed. */
export async function installLinters(
  project: Project,
  workspace: Workspace,
  { site, paths }: Options = {},
): Promise<string[]> {
  const warnings: string[] = [];
  const warn = (what: string, error: unknown): undefined => {
    if (!(error instanceof StepFailed || error instanceof Unavailable)) throw error;
    warnings.push(`${what}: ${clip(messageOf(error).trim(), 400)}`);
  };
  const linters = await project.toolchain
    .linters?.(workspace)
    .catch((error) => warn("The linters' settings can't be read", error));
  // The project's own command runs whatever the files are, and may start any of them.
  const needsAll = !paths || project.commands.lint || project.commands.format;
  const needed = linters?.filter(({ reads }) => needsAll || !reads || paths.some(reads));
  const byName = new Map(needed?.map((linter) => [linter.name, linter]));
  for (const { name, install } of byName.values())
    if (install)
      await runSetupStep(install, workspace, site).catch((error) => warn(`${name} could not be installed`, error));
  return warnings;
}
