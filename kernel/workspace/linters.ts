import type { Project } from "../contracts/project.js";
import type { Site } from "../contracts/site.js";
import type { Workspace } from "../contracts/toolchain.js";
import { messageOf, StepFailed, Unavailable } from "../errors.js";
import { clip } from "../process/output.js";
import { runSetupStep } from "./workspace.js";

/** Installs a project's linters and formatters, after its set-up. Returns a warning for each that can't be installed. */
export async function installLinters(project: Project, workspace: Workspace, site?: Site): Promise<string[]> {
  const warnings: string[] = [];
  const warn =
    (what: string) =>
    (error: unknown): undefined => {
      if (!(error instanceof StepFailed || error instanceof Unavailable)) throw error;
      warnings.push(`${what}: ${clip(messageOf(error).trim(), 400)}`);
    };
  const linters = await project.toolchain.linters?.(workspace).catch(warn("The linters' settings can't be read"));
  for (const { name, install } of new Map(linters?.map((linter) => [linter.name, linter])).values())
    if (install) await runSetupStep(install, workspace, site).catch(warn(`${name} could not be installed`));
  return warnings;
}
