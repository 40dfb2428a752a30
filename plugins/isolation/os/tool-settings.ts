import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { parseTomlOrEmpty, printToml, readTextOrEmpty } from "#kit";
import { existingRealPaths, listFolder, tryRealPath } from "../paths.js";
import { filterSecretSettings } from "../secret-files.js";
import { installationSettings, MISE_CONFIG, NESTED_INSTALLATIONS } from "./known-paths.js";

/** The paths below `folder` that match a pattern, in which `*` stands for any one name. */
const expand = (folder: string, pattern: string): string[] =>
  pattern
    .split("/")
    .reduce((found, name) => found.flatMap((path) => (name === "*" ? listFolder(path) : join(path, name))), [folder])
    .filter(tryRealPath);

/** The settings files with a secret in them, inside these installations and those that they manage. */
export async function findSecretToolSettings(tools: string[]): Promise<string[]> {
  const roots = [...new Set(existingRealPaths(tools))];
  const installations = [...roots, ...roots.flatMap((root) => NESTED_INSTALLATIONS.flatMap((at) => expand(root, at)))];
  const known = installations.flatMap((folder) => installationSettings().flatMap((at) => expand(folder, at)));
  // A manifest may name a package such as `jsonwebtoken`, and no program runs without it.
  const isSettings = (file: string) => !/package(-lock)?\.json$/.test(file) && !(statSync(file).mode & 0o111);
  const atTop = roots
    .filter((root) => basename(root) !== "bin")
    .flatMap((root) => expand(root, "*").filter(isSettings));
  // A name shows nothing here: Go needs its `go.env`.
  return filterSecretSettings([...known, ...atTop], { byName: false });
}

/** Mise's shims need the versions in its config, which may also set secret variables. Returns each file's text without. */
export function readMiseVersions(homes: string[]): Record<string, string> {
  const files = homes.map((home) => join(home, MISE_CONFIG)).filter(tryRealPath);
  return Object.fromEntries(
    files.map((file) => [file, printToml({ tools: parseTomlOrEmpty(readTextOrEmpty(file)).tools ?? {} })]),
  );
}
