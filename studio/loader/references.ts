import type { Forge } from "forge-agent";
import { UsageError } from "forge-agent";
import { formatLocation, suggest } from "#config";
import { Config, valueAt } from "#kernel";
import type { ReadProject } from "./read-project.js";

/** What the plugins registered. */
interface Registered {
  forge: Pick<Forge, "config" | "toolchains">;
  services: readonly string[];
  workers: readonly { name: string; plugin: string }[];
}

/**
 * Checks that the services, languages, isolation and worker that the config and plugins name exist. Call it after every
 * `apply`.
 */
export function checkReferences(
  { forge, services, workers }: Registered,
  project: ReadProject,
  overrides?: object,
): void {
  const { config, toolchains } = forge;
  const expect = (key: string, name: string | undefined, known: string[]) => {
    if (!name || known.includes(name)) return;
    const place =
      valueAt(overrides, key.split(".")) === name ? "" : `${formatLocation(project.found.document, key.split("."))}: `;
    throw new UsageError(`${place}${key} can't be "${name}". ${suggest(name, known)}`);
  };
  for (const { name, needs = [] } of project.loaded.plugins.map(({ plugin }) => plugin))
    for (const need of needs)
      if (!services.includes(need))
        throw new UsageError(
          `The plugin ${name} needs the service ${need}, which no plugin provides. Enable one that does, or disable ${name}.`,
        );
  const languages = toolchains.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  expect("project.language", config.project.language, languages);
  for (const part of config.project.parts) expect("project.parts", part.language, languages);
  const isolations = services.flatMap((name) => name.match(/^isolation\.(.*)/)?.[1] ?? []);
  expect("isolation", config.isolation, isolations);

  const isBuiltIn = (name: string) =>
    project.plugins.some(({ plugin, source }) => plugin.name === name && source === "built-in");
  // A third party's tap may answer to any name, so the name can be checked only if there is none.
  const allBuiltIn = workers.every(({ plugin }) => isBuiltIn(plugin));
  const isDefault = config.worker_runtime === Config.shape.worker_runtime.parse(undefined);
  const workerNames = workers.map(({ name }) => name);
  if (allBuiltIn && !isDefault) expect("worker_runtime", config.worker_runtime, workerNames);
}
