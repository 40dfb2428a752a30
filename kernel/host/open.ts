import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { z } from "zod";
import { suggest, validate, withoutBlanks } from "../config/document.js";
import { findConfig, noConfig, readEnvironment } from "../config/find.js";
import { Config } from "../config/schema.js";
import { layered, schemaWith } from "../config/settings.js";
import { messageOf, UsageError } from "../errors.js";
import { Repository } from "../git/repository.js";
import { forgeFor } from "./facade.js";
import { Host } from "./host.js";
import { checkOptions, loadPlugin } from "./load.js";
import type { Plugin } from "./plugin.js";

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
  const { file } = found.document;

  const listed = validate(
    found.document,
    z.looseObject({ plugins: Config.shape.plugins, disable: Config.shape.disable }),
  );
  const entries = builtins.map((plugin) => ({ plugin, source: "built-in", options: undefined as unknown }));
  for (const entry of listed.plugins) {
    const { use, options } = typeof entry === "string" ? { use: entry, options: undefined } : entry;
    // A path in the config never leads to the checkout when the config doesn't; installed packages are only there.
    const folders = new Set([found.home, dirname(file), ...(/^[./]/.test(use) ? [] : [home])]);
    const plugin = await loadPlugin(use, [...folders]).catch((error: unknown) => {
      throw new UsageError(`${file}: plugins: ${messageOf(error)}`);
    });
    const twin = entries.find((other) => other.plugin.name === plugin.name);
    if (twin && !(twin.source === "built-in" && listed.disable.includes(plugin.name)))
      throw new UsageError(
        `${file}: plugins: ${use} and ${twin.source} are both named ${plugin.name}. Remove or rename one.`,
      );
    entries.push({ plugin, source: use, options });
  }
  const names = entries.map(({ plugin }) => plugin.name);
  for (const name of listed.disable) {
    const plugin = entries[names.indexOf(name)]?.plugin;
    if (plugin?.required || name === "proof")
      throw new UsageError(
        `${file}: disable: ${name} is part of the proof, and can't be disabled. Take it off the list.`,
      );
    if (!plugin) throw new UsageError(`${file}: disable: no plugin is named "${name}". ${suggest(name, names)}`);
  }
  const plugins = entries.map((entry, index) => ({
    ...entry,
    enabled: !listed.disable.includes(entry.plugin.name) || names.indexOf(entry.plugin.name) !== index,
  }));
  const enabled = plugins.filter((entry) => entry.enabled);

  const given = layered(withoutBlanks(found.document.data ?? {}), overrides) as Record<string, unknown>;
  let data: unknown = given;
  for (const { plugin } of enabled)
    data = layered(await plugin.presets?.({ given, home: found.home, repository }), data);
  const schema = schemaWith(plugins.flatMap(({ plugin }) => plugin.settings ?? []));
  const config = validate({ ...found.document, data }, schema);

  const env = readEnvironment([root, home]);
  const host = new Host({ root, home, found, repository: opened, config, schema, env, plugins });
  try {
    for (const { plugin, options } of enabled) await apply(host, plugin, await checkOptions(plugin, options, file));
    checkReferences(
      host,
      enabled.map(({ plugin }) => plugin),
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

/** What the config and the plugins name must exist, now that all have registered. */
function checkReferences(host: Host, plugins: readonly Plugin[]): void {
  const { config, project } = host;
  const expect = (key: string, name: string | undefined, known: string[]) => {
    if (!name || known.includes(name)) return;
    const { file, lineOf } = project.found.document;
    const line = project.found.exists && lineOf?.(key.split("."));
    throw new UsageError(`${file}${line ? `:${line}` : ""}: ${key} can't be "${name}". ${suggest(name, known)}`);
  };
  for (const { name, needs = [] } of plugins)
    for (const need of needs)
      if (!host.services.has(need))
        throw new UsageError(
          `The plugin ${name} needs the service ${need}, which no plugin provides. Enable one that does, or disable ${name}.`,
        );
  const languages = host.toolchains.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  expect("project.language", config.project.language, languages);
  for (const part of config.project.parts) expect("project.parts", part.language, languages);
  expect(
    "isolation",
    config.isolation,
    [...host.services.keys()].flatMap((name) => name.match(/^isolation\.(.*)/)?.[1] ?? []),
  );
  const workers = host.dispatcher.taps("build");
  const isBuiltIn = (name: string) =>
    project.plugins.some(({ plugin, source }) => plugin.name === name && source === "built-in");
  // A third party's tap may answer to any name.
  if (
    workers.every(({ plugin }) => isBuiltIn(plugin)) &&
    config.worker_runtime !== Config.shape.worker_runtime.parse(undefined)
  )
    expect(
      "worker_runtime",
      config.worker_runtime,
      workers.map(({ name }) => name),
    );
}
