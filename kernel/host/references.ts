import { formatLocation, suggest } from "../config/document.js";
import { Config } from "../config/schema.js";
import type { Plugin } from "../contracts/plugin.js";
import { valueAt } from "../data.js";
import { UsageError } from "../errors.js";
import type { Host } from "./host.js";

/**
 * Checks that the services, languages, isolation and worker that the config and plugins name exist. Call it after every
 * `apply`.
 */
export function checkReferences(
  host: Pick<Host, "config" | "project" | "services" | "toolchains" | "dispatcher">,
  plugins: readonly Plugin[],
  overrides?: object,
): void {
  const { config, project } = host;
  const expect = (key: string, name: string | undefined, known: string[]) => {
    if (!name || known.includes(name)) return;
    const place =
      valueAt(overrides, key.split(".")) === name ? "" : `${formatLocation(project.found.document, key.split("."))}: `;
    throw new UsageError(`${place}${key} can't be "${name}". ${suggest(name, known)}`);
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
  const isolations = [...host.services.keys()].flatMap((name) => name.match(/^isolation\.(.*)/)?.[1] ?? []);
  expect("isolation", config.isolation, isolations);

  const workers = host.dispatcher.taps("build");
  const isBuiltIn = (name: string) =>
    project.plugins.some(({ plugin, source }) => plugin.name === name && source === "built-in");
  // A third party's tap may answer to any name, so the name can be checked only if there is none.
  const allBuiltIn = workers.every(({ plugin }) => isBuiltIn(plugin));
  const isDefault = config.worker_runtime === Config.shape.worker_runtime.parse(undefined);
  const workerNames = workers.map(({ name }) => name);
  if (allBuiltIn && !isDefault) expect("worker_runtime", config.worker_runtime, workerNames);
}
