import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type Plugin, UsageError } from "forge-agent";
import type { Jiti } from "jiti";
import type { Config, Permission } from "#kernel";
import { API_VERSION, messageOf } from "#kernel";

/** Where `forge plugin add` installs packages, under the project's home. */
export const PLUGIN_FOLDER = ".forge/plugins";

/** Resolves a plugin's path or package from each of `folders` in turn. It never looks in Forge's own folder. */
async function resolvePlugin(
  spec: string,
  folders: readonly string[],
): Promise<{ file: string; jiti: Jiti } | undefined> {
  const { createJiti } = await import("jiti");
  const isPath = /^[./]/.test(spec);
  const places = isPath ? folders : folders.flatMap((folder) => [folder, join(folder, PLUGIN_FOLDER)]);
  for (const folder of places) {
    const path = resolve(folder, spec);
    const jiti = createJiti(join(isPath && existsSync(join(path, "package.json")) ? path : folder, "forge.config.js"), {
      fsCache: false,
    });
    const url = jiti.esmResolve(isPath ? path : spec, { try: true });
    if (url) return { file: url.startsWith("file:") ? fileURLToPath(url) : url, jiti };
  }
  return undefined;
}

/** Returns the permission that loading an entry of `plugins` needs. It runs none of the plugin's code. */
export async function pluginPermission(
  entry: Config["plugins"][number],
  folders: readonly string[],
): Promise<Permission> {
  const found = await resolvePlugin(typeof entry === "string" ? entry : entry.use, folders);
  return { name: "plugins", why: "runs code with your rights", value: entry, files: found ? [found.file] : [] };
}

/** Imports a plugin, and so runs its code. */
export async function loadPlugin(spec: string, folders: readonly string[]): Promise<Plugin> {
  const found = await resolvePlugin(spec, folders);
  if (!found)
    throw new UsageError(
      `The plugin ${spec} was not found from ${folders[0]}. Run \`forge plugin add ${spec}\`, or take it out of \`plugins\`.`,
    );
  try {
    const { file, jiti } = found;
    const module = await (/\.[cm]?ts$/.test(file) ? jiti.import(file) : import(pathToFileURL(file).href));
    return checkShape((module as { default?: unknown }).default);
  } catch (error) {
    throw new UsageError(
      `The plugin ${spec} failed to load: ${messageOf(error)}. Fix it, or take it out of \`plugins\`.`,
    );
  }
}

function checkShape(exported: unknown): Plugin {
  const plugin = exported as Partial<Plugin> | undefined;
  if (typeof plugin?.name !== "string" || typeof plugin.apply !== "function")
    throw new Error("its default export must be an object with `name`, `apiVersion` and `apply`");
  if (plugin.apiVersion !== API_VERSION)
    throw new Error(`its apiVersion is ${plugin.apiVersion}, and this Forge takes ${API_VERSION}`);
  return plugin as Plugin;
}

export async function checkOptions(plugin: Plugin, options: unknown, file: string): Promise<unknown> {
  const checked = await plugin.options?.["~standard"].validate(options ?? {});
  if (!checked) return options ?? {};
  if (!checked.issues) return checked.value;
  const faults = checked.issues.map(({ path = [], message }) => {
    const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
    return `${["options", ...keys].join(".")}: ${message}`;
  });
  throw new UsageError(`${file}: plugins: ${plugin.name} refuses ${faults.join("; ")}. Correct its options.`);
}
