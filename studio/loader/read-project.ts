import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Plugin } from "forge-agent";
import { Repository, UsageError } from "forge-agent";
import type { z } from "zod";
import {
  codePermission,
  deepMerge,
  type FoundConfig,
  findConfig,
  isCode,
  isInFolder,
  layerDocuments,
  noConfig,
  readBacklog,
  readBacklogStamp,
  removeNulls,
  validate,
} from "#config";
import type { Config, Document, LoadedProject, Permission } from "#kernel";
import { Consent, type ConsentOptions } from "./consent.js";
import { extendSchema } from "./extend-schema.js";
import { checkOptions } from "./load-plugin.js";
import { findPermissions, findPermissionsIn, readLocalFiles, settingsOf } from "./permissions.js";
import { listPluginPermissions, loadPlugins, type PluginEntry } from "./plugin-list.js";
import { readEnvironment, requireConsent } from "./require-consent.js";
import { readSecrets } from "./secrets.js";

export interface OpenOptions extends ConsentOptions {
  cwd: string;
  /** The plugins that come before the config's own. */
  builtins: readonly Plugin[];
  /** Config that wins over the file's, such as flags. It is the user's own, so it needs no consent. */
  overrides?: object;
  configFile?: string;
  /** A copy of the repository to read config and plugins from, in place of the checkout. Null: read none. */
  configRoot?: string | null;
  /** Tells the user of something that Forge had to repair. */
  warn?(message: string): void;
  /** The commit that the user trusts, where that isn't the target branch's. Only its set-up gets the whole network. */
  base?: string;
}

/** A project as it was read: what the kernel starts from, and where that came from. */
export interface ReadProject {
  loaded: LoadedProject;
  found: FoundConfig;
  /** The config's schema, with the plugins' settings. */
  schema: z.ZodType<Config>;
  /** Every plugin, disabled ones included. */
  plugins: PluginEntry[];
}

/** Finds the config, loads the plugins, and checks the config against their settings. Nothing runs without consent. */
export async function readProject(options: OpenOptions): Promise<ReadProject> {
  const { builtins, overrides, configFile, configRoot } = options;
  if (!existsSync(options.cwd)) throw new UsageError(`${options.cwd} doesn't exist. Name a folder.`);
  const cwd = realpathSync(options.cwd);
  const opened = await Repository.open(cwd).catch((error: UsageError) => error);
  const repository = opened instanceof Repository ? opened : undefined;
  const consent = new Consent(repository, options);
  const root = repository?.root ?? cwd;
  const top = configRoot ?? root;
  const found =
    configRoot === null ? noConfig(root) : await findConfig(join(top, relative(root, cwd)), top, consent, configFile);
  const home = join(root, relative(top, found.home));
  const { file, data } = found.document;
  for (const other of found.ignored ?? [])
    options.warn?.(
      `The config in ${relative(top, other)} is ignored, because ${relative(top, file)} comes first. Merge the two.`,
    );
  const given = deepMerge(removeNulls(data ?? {}), overrides) as Record<string, unknown>;
  const [listed, local] = await Promise.all([
    listPluginPermissions(found, home),
    readLocalFiles(repository, root, home),
  ]);

  // A file that the user names outside the repository is their own. So is config in code, once they have allowed it.
  const isUsersFile = configFile !== undefined && !isInFolder(top, resolve(configFile));
  const usersOwn = isCode(file) || isUsersFile ? given : overrides;
  const asking = { consent, found, home, listed, local, isUsersFile, usersOwn };
  // Loading a plugin runs its code, so all that is known by now is asked first, in one question.
  if (listed.length > 0) await requireConsent(asking, findPermissionsIn(given, builtins, found.home), builtins);

  const plugins = await loadPlugins(builtins, found, home);
  const enabled = plugins.flatMap(({ plugin, enabled }) => (enabled ? plugin : []));
  const all = plugins.map(({ plugin }) => plugin);
  const schema = extendSchema(settingsOf(all));
  const config = validate(await withPresets(found, given, enabled, repository), schema);
  const permissions = findPermissions(all, config, found.home);
  await requireConsent(asking, permissions, all);

  const inCheckout = (permission: Permission) => ({
    ...permission,
    files: permission.files?.map((path) => (path.startsWith(`${top}/`) ? join(root, relative(top, path)) : path)),
  });
  const env = await readEnvironment(consent, local.dotenvs, home);
  const loaded: LoadedProject = {
    root,
    home,
    repository: opened,
    base: options.base,
    config,
    permissions: [...(isCode(file) ? [codePermission(file)] : []), ...listed, ...permissions].map(inCheckout),
    plugins: await withCheckedOptions(plugins, file),
    env,
    secrets: readSecrets({ root, home, env }, config.project.copy),
    backlog: { stamp: () => readBacklogStamp(home), read: () => readBacklog(home) },
  };
  return { loaded, found, schema, plugins };
}

async function withCheckedOptions(entries: readonly PluginEntry[], file: string): Promise<LoadedProject["plugins"]> {
  const checked: LoadedProject["plugins"] = [];
  for (const { plugin, options, enabled } of entries)
    if (enabled) checked.push({ plugin, options: await checkOptions(plugin, options, file) });
  return checked;
}

/** Applies the plugins' presets under the given config. */
async function withPresets(
  found: FoundConfig,
  given: Record<string, unknown>,
  plugins: readonly Plugin[],
  repository: Repository | undefined,
): Promise<Document> {
  let document: Document = { ...found.document, data: given };
  for (const plugin of plugins) {
    const preset = await plugin.presets?.({ given, home: found.home, repository });
    if (preset) document = layerDocuments(preset, document);
  }
  return document;
}
