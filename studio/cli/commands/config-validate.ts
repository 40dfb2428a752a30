import type { Call } from "../call.js";

/** Whatever is wrong throws while Forge opens or the backlog is read. */
export async function run(call: Call): Promise<void> {
  const { project, forge, backlog } = await call.open();
  const epics = backlog().length;
  const config = project.configFile ? `${project.configFile} is sound` : "There is no config, so the defaults hold";
  const plugins = project.plugins.filter(({ enabled }) => enabled).length;
  call.print(
    { valid: true, file: project.configFile ?? null, plugins, epics, target: forge.config.project.target ?? null },
    `${config}. Plugins: ${plugins}. Epics in the backlog: ${epics}.`,
  );
}
