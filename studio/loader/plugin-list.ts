import { dirname } from "node:path";
import type { Plugin } from "forge-agent";
import { UsageError } from "forge-agent";
import { z } from "zod";
import type { FoundConfig } from "#config";
import { suggest, validate } from "#config";
import type { Permission } from "#kernel";
import { Config, messageOf } from "#kernel";
import { loadPlugin, pluginPermission } from "./load-plugin.js";

export interface PluginEntry {
  plugin: Plugin;
  /** "built-in", or how the config names it. */
  source: string;
  options?: unknown;
  enabled: boolean;
}

const Lists = z.looseObject({ plugins: Config.shape.plugins, disable: Config.shape.disable });
const readLists = ({ document }: FoundConfig) => validate({ ...document, truncated: [] }, Lists);

/**
 * Where to look for a plugin. A path is relative to the config, which may be a copy. A package is also sought in the
 * checkout.
 */
const foldersFor = (use: string, found: FoundConfig, home: string): string[] => [
  ...new Set([found.home, dirname(found.document.file), ...(/^[./]/.test(use) ? [] : [home])]),
];

/** Returns the permissions that `loadPlugins` needs. */
export const listPluginPermissions = (found: FoundConfig, home: string): Promise<Permission[]> =>
  Promise.all(
    readLists(found).plugins.map((entry) =>
      pluginPermission(entry, foldersFor(typeof entry === "string" ? entry : entry.use, found, home)),
    ),
  );

/** The built-in plugins, then the config's own. `home` is the project's folder in the checkout. */
export async function loadPlugins(
  builtins: readonly Plugin[],
  found: FoundConfig,
  home: string,
): Promise<PluginEntry[]> {
  const { file } = found.document;
  const listed = readLists(found);
  const entries = builtins.map((plugin) => ({ plugin, source: "built-in", options: undefined as unknown }));
  for (const entry of listed.plugins) {
    const { use, options } = typeof entry === "string" ? { use: entry, options: undefined } : entry;
    const plugin = await loadPlugin(use, foldersFor(use, found, home)).catch((error: unknown) => {
      throw new UsageError(`${file}: plugins: ${messageOf(error)}`);
    });
    const duplicate = entries.find((other) => other.plugin.name === plugin.name);
    if (duplicate && !(duplicate.source === "built-in" && listed.disable.includes(plugin.name)))
      throw new UsageError(
        `${file}: plugins: ${use} and ${duplicate.source} are both named ${plugin.name}. Remove or rename one.`,
      );
    entries.push({ plugin, source: use, options });
  }
  const names = entries.map(({ plugin }) => plugin.name);
  for (const name of listed.disable) {
    const plugin = entries[names.indexOf(name)]?.plugin;
    if (plugin?.required || name === "proof")
      throw new UsageError(`${file}: disable: ${name} is required, and can't be disabled. Take it off the list.`);
    if (!plugin) throw new UsageError(`${file}: disable: no plugin is named "${name}". ${suggest(name, names)}`);
  }
  return entries.map((entry, index) => ({
    ...entry,
    enabled: !listed.disable.includes(entry.plugin.name) || names.indexOf(entry.plugin.name) !== index,
  }));
}
