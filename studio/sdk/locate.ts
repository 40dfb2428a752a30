import { accessSync, constants, statSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { ForgeBinaryNotFoundError } from "./errors.js";
import type { ForgeConfig } from "./options.js";

export type Argv = [program: string, ...args: string[]];

/** Forge itself runs on Node, whatever its caller runs on. */
const NODE = process.versions.bun || process.versions.electron ? "node" : process.execPath;
const isJavaScript = (file: string) => /\.[cm]?js$/.test(file);

/** Returns the argv that starts `forge`. If a path is configured, there is no fallback. */
export function locateForge(
  env: NodeJS.ProcessEnv,
  { forgePath }: ForgeConfig,
  ownCommand = findPackagedCommand,
): Argv {
  const named = env.FORGE_PATH || forgePath;
  const folders = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), join(env.HOME || homedir(), ".local/bin")];
  const candidates = named ? [resolve(named)] : [ownCommand(), ...folders.map((folder) => join(folder, "forge"))];
  const found = candidates.find((file) => file !== undefined && canStart(file));
  if (found) return isJavaScript(found) ? [NODE, found] : [found];
  throw new ForgeBinaryNotFoundError(
    named
      ? `${env.FORGE_PATH ? "FORGE_PATH" : "config.forgePath"} is "${named}", which is not an executable file. Correct it, or leave it unset.`
      : "The forge command is not in this package, on PATH or in ~/.local/bin. Install it, or set FORGE_PATH.",
  );
}

/** There is none where the SDK has been bundled and shipped without its package. */
function findPackagedCommand(): string | undefined {
  try {
    return join(dirname(createRequire(import.meta.url).resolve("forge-agent/package.json")), "dist/studio/cli/bin.js");
  } catch {
    return undefined;
  }
}

function canStart(file: string): boolean {
  try {
    accessSync(file, isJavaScript(file) ? constants.R_OK : constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
