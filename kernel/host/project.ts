import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { z } from "zod";
import { Consent, type ConsentOptions } from "../config/consent.js";
import { type Document, layerDocuments, removeNulls, validate } from "../config/document.js";
import { codePermission, type FoundConfig, findConfig, isCode, isInFolder, noConfig } from "../config/find.js";
import type { Permission } from "../config/permissions.js";
import type { Config } from "../config/schema.js";
import { extendSchema } from "../config/settings.js";
import type { Plugin } from "../contracts/plugin.js";
import { deepMerge } from "../data.js";
import { UsageError } from "../errors.js";
import { Repository } from "../git/repository.js";
import type { Environment } from "../process/run.js";
import { findPermissions, findPermissionsIn, readLocalFiles, settingsOf } from "./permissions.js";
import { listPluginPermissions, loadPlugins, type PluginEntry } from "./plugin-list.js";
import { readEnvironment, requireConsent } from "./require-consent.js";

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

/** Finds the config, loads the plugins, and checks the config against their settings. Nothing runs without consent. */
export async function readProject(options: OpenOptions): Promise<LoadedProject> {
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
  return {
    root,
    home,
    found,
    repository: opened,
    config,
    schema,
    plugins,
    env: await readEnvironment(consent, local.dotenvs, home),
    permissions: [...(isCode(file) ? [codePermission(file)] : []), ...listed, ...permissions].map(inCheckout),
  };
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

export interface LoadedProject {
  /** The top of the repository, or the current folder outside one. */
  root: string;
  home: string;
  found: FoundConfig;
  /** The repository, or why there is none. */
  repository: Repository | UsageError;
  config: Config;
  schema: z.ZodType<Config>;
  env: Environment;
  base?: string;
  plugins: PluginEntry[];
  permissions: Permission[];
}
