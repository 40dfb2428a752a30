import type { Call } from "../call.js";

/** Opening Forge and reading the backlog do the validation: both throw on an error. */
export async function run(call: Call): Promise<void> {
  const { project, forge, backlog } = await call.open();
  const epics = backlog().length;
  const config = project.configFile ? `${project.configFile} is valid` : "There is no config, so the defaults apply";
  const plugins = project.plugins.filter(({ enabled }) => enabled).length;
  call.print(
    { valid: true, file: project.configFile ?? null, plugins, epics, target: forge.config.project.target ?? null },
    `${config}. Plugins: ${plugins}. Epics in the backlog: ${epics}.`,
  );
}
