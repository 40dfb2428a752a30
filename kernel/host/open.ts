import { messageOf, UsageError } from "../errors.js";
import { createForge } from "./facade.js";
import { Host } from "./host.js";
import { checkOptions } from "./load.js";
import type { Plugin } from "./plugin.js";
import { type OpenOptions, readProject } from "./project.js";
import { recoverJournal } from "./recover.js";
import { checkReferences } from "./references.js";

export type { OpenOptions };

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
