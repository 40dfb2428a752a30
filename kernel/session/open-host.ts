import type { Plugin } from "../contracts/plugin.js";
import { messageOf, UsageError } from "../errors.js";
import { Host } from "../host/host.js";
import { checkOptions } from "../host/load.js";
import { type OpenOptions, readProject } from "../host/project.js";
import { recoverJournal } from "../host/recover.js";
import { checkReferences } from "../host/references.js";
import { createForge } from "./facade.js";

/** Reads the project's config, and applies its plugins. */
export async function openHost(options: OpenOptions): Promise<Host> {
  const project = await readProject(options);
  const enabled = project.plugins.filter((entry) => entry.enabled);
  const host = new Host({ ...project, base: options.base });
  try {
    const recovery = await recoverJournal(host);
    if (recovery) options.warn?.(recovery);
    for (const { plugin, options: given } of enabled)
      await apply(host, plugin, await checkOptions(plugin, given, project.found.document.file));
    checkReferences(
      host,
      enabled.map(({ plugin }) => plugin),
      options.overrides,
    );
    return host;
  } catch (error) {
    await host.close();
    throw error;
  }
}

async function apply(host: Host, plugin: Plugin, options: unknown): Promise<void> {
  try {
    await plugin.apply(createForge(host, plugin.name), options);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(
      `The plugin ${plugin.name} failed to start: ${messageOf(error)}. Fix it, or list it under \`disable\`.`,
    );
  }
}
