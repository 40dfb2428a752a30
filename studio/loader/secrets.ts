import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Environment } from "forge-agent";
import { findSecrets } from "#config";
import type { Secret } from "#kernel";
import { readCopiedSecrets } from "./copied-files.js";
import { readDotenv } from "./dotenv.js";

/** Lists the secrets in the variables, in each `.env`, and in the files that Forge copies. */
export function readSecrets(
  { root, home, env }: { root: string; home: string; env: Environment },
  copied: readonly string[],
): Secret[] {
  const dotenvs = copied.flatMap((path) => findDotenvs(join(home, path)));
  const saved = [...new Set([join(root, ".env"), join(home, ".env"), ...dotenvs])].map(tryDotenv);
  const inCopies = copied.flatMap((path) => readCopiedSecrets(join(home, path)));
  return [...[env, ...saved].flatMap(findSecrets), ...inCopies];
}

/** A copied file may be in any format, so one that can't be parsed is skipped. */
function tryDotenv(file: string): Environment {
  try {
    return readDotenv(file);
  } catch {
    return {};
  }
}

/** A copied folder may be huge, and this runs at every start, so only its top levels are searched. */
function findDotenvs(path: string, levels = 3): string[] {
  try {
    if (!statSync(path).isDirectory()) return /^\.env|\.env$/.test(basename(path)) ? [path] : [];
    return levels > 0 ? readdirSync(path).flatMap((name) => findDotenvs(join(path, name), levels - 1)) : [];
  } catch {
    return [];
  }
}
