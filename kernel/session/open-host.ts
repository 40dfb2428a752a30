import type { Plugin } from "../contracts/plugin.js";
import { messageOf, UsageError } from "../errors.js";
import { Host } from "../host/host.js";
import type { LoadedProject } from "../host/loaded-project.js";
import { recoverJournal } from "../host/recover.js";
import { createForge } from "./facade.js";

/** Applies a project's plugins. `warn` is told if the journal had to be repaired. */
export async function openHost(project: LoadedProject, warn?: (message: string) => void): Promise<Host> {
  const host = new Host(project);
  try {
    const recovery = await recoverJournal(host);
    if (recovery) warn?.(recovery);
    for (const { plugin, options } of project.plugins) await apply(host, plugin, options);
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
