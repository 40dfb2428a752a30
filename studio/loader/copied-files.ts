import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { findSecrets, findSecretsInText } from "#config";
import type { Secret } from "#kernel";

/** A copied folder may hold code and data too, in which `key` and `token` are ordinary words. */
const SETTINGS_FILE = /^\.|\.(env|ya?ml|json|toml|ini|properties|conf|cfg|cnf|config|xml|key)$|^[^.]+$/;
const LARGEST_SETTINGS_FILE = 100_000;
const FOLDER_DEPTH = 3;

/** The secrets in a file of `project.copy`, or in the settings files of such a folder. */
export function readCopiedSecrets(path: string, depth = 0): Secret[] {
  try {
    const stats = statSync(path);
    const name = basename(path);
    if (stats.isDirectory()) {
      const isSearched = depth < FOLDER_DEPTH && name !== "node_modules";
      return isSearched ? readdirSync(path).flatMap((entry) => readCopiedSecrets(join(path, entry), depth + 1)) : [];
    }
    if (!stats.isFile() || stats.size > LARGEST_SETTINGS_FILE || (depth > 0 && !SETTINGS_FILE.test(name))) return [];
    const text = readFileSync(path, "utf8").trim();
    if (text.includes("\0")) return [];
    // A file such as `master.key` holds one value, and its own name says what that is.
    return /[\s"]/.test(text) ? findSecretsInText(text) : findSecrets({ [name]: text });
  } catch {
    // What can't be read isn't copied either.
    return [];
  }
}
