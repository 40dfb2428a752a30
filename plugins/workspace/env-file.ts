import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Site, Workspace } from "forge-agent";
import type { Project } from "#kernel";

export const envFileName = ({ toolchain, path }: Project): string =>
  `${encodeURIComponent(`${toolchain.name}-${path}`)}.sh`;

/**
 * Writes a project's own variables to a file in $FORGE_ENV, for a shell to source. A site has one set of variables, and
 * two projects of one language need different values.
 */
export async function writeEnvFile(
  site: Site,
  project: Project,
  workspace: Workspace,
  inherited: Site["env"],
): Promise<void> {
  Object.assign(site.env, { FORGE_ENV: site.temp, FORGE_REPORT_DIR: workspace.reports });
  const own = Object.entries(workspace.env).filter(([name, value]) => inherited[name] !== value);
  const lines = own.map(([name, value]) => `export ${name}='${value.replaceAll("'", "'\\''")}'\n`);
  const file = join(site.temp, envFileName(project));
  // Set-up may have left a link there.
  await rm(file, { force: true, recursive: true });
  await writeFile(file, lines.join(""), { flag: "wx" });
}
