import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { type Document, layerDocuments, validate, withoutBlanks } from "../config/document.js";
import { findConfig, noConfig, readEnvironment } from "../config/find.js";
import { layered, schemaWith } from "../config/settings.js";
import { messageOf, UsageError } from "../errors.js";
import { Repository } from "../git/repository.js";
import { forgeFor } from "./facade.js";
import { Host } from "./host.js";
import { checkOptions } from "./load.js";
import type { Plugin } from "./plugin.js";
import { checkReferences } from "./references.js";
import { loadRoster } from "./roster.js";

export interface OpenOptions {
  cwd: string;
  /** The plugins that come before the config's own. */
  builtins: readonly Plugin[];
  /** Config that wins over the file's, such as flags. */
  overrides?: object;
  configFile?: string;
  /** A copy of the repository to read config and plugins from, in place of the checkout. Null: read none. */
  configRoot?: string | null;
}

/** Finds the config, loads the plugins, checks the config against all their settings, and applies them. */
export async function openHost({
  builtins,
  overrides,
  configFile,
  configRoot,
  ...options
}: OpenOptions): Promise<Host> {
  if (!existsSync(options.cwd)) throw new UsageError(`${options.cwd} doesn't exist. Name a folder.`);
  const cwd = realpathSync(options.cwd);
  const opened = await Repository.open(cwd).catch((error: UsageError) => error);
  const repository = opened instanceof Repository ? opened : undefined;
  const root = repository?.root ?? cwd;
  const top = configRoot ?? root;
  const found =
    configRoot === null ? noConfig(root) : await findConfig(join(top, relative(root, cwd)), top, configFile);
  const home = join(root, relative(top, found.home));
  const plugins = await loadRoster(builtins, found, home);
  const enabled = plugins.filter((entry) => entry.enabled);

  const given = layered(withoutBlanks(found.document.data ?? {}), overrides) as Record<string, unknown>;
  let document: Document = { ...found.document, data: given };
  for (const { plugin } of enabled) {
    const preset = await plugin.presets?.({ given, home: found.home, repository });
    if (preset) document = layerDocuments(preset, document);
  }
  const schema = schemaWith(plugins.flatMap(({ plugin }) => plugin.settings ?? []));
  const config = validate(document, schema);

  const env = readEnvironment([root, home]);
  const host = new Host({ root, home, found, repository: opened, config, schema, env, plugins });
  try {
    for (const { plugin, options } of enabled)
      await apply(host, plugin, await checkOptions(plugin, options, found.document.file));
    checkReferences(
      host,
      enabled.map(({ plugin }) => plugin),
      overrides,
    );
    return host;
  } catch (error) {
    await host.close();
    throw error;
  }
}

async function apply(host: Host, plugin: Plugin, options: unknown): Promise<void> {
  try {
    await plugin.apply(forgeFor(host, plugin.name), options);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(
      `The plugin ${plugin.name} failed to start: ${messageOf(error)}. Mend it, or list it under \`disable\`.`,
    );
  }
}
