import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Forge } from "forge-agent";
import { createQueue, splitNul } from "#kernel";
import { tryRepository } from "#shared";
import { isFolder } from "./paths.js";

const SECRET_NAME =
  /^\.env($|\.|rc$)|\.env$|^\.(netrc|pgpass)$|^id_(rsa|dsa|ecdsa|ed25519)(_sk)?$|\.(p12|pfx|ppk|jks|keystore)$/;
const KEY_FILE = /\.(pem|key)$|[_-](rsa|key)$/;
/** Files of settings, and those whose name doesn't show their type. Source code is what an agent is there to work on. */
const SETTINGS_FILE = /^\.?[^.]*$|\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|tfvars|tfstate|local)$/;
/** A private key, a URL with a password, or a value given to a name that is a secret's. */
const SECRET_TEXT =
  /PRIVATE KEY|:\/\/[^\s:/@]+:[^\s/@$]+@|(passw(or)?d|secret|token|_auth|(api|access|private|secret)[_-]?key)["']? ?[:=>] ?["']?[^\s"'$<{]{6}/i;
const MAX_SECRET_BYTES = 100_000;

/** A folder that is ignored as a whole may be `secrets/`, or a huge build. Only its top levels are searched. */
const MAX_DEPTH = 2;

const isCandidate = (name: string) => [SECRET_NAME, KEY_FILE, SETTINGS_FILE].some((pattern) => pattern.test(name));

async function findCandidates(folder: string, levels = MAX_DEPTH): Promise<string[]> {
  if (levels === 0 || basename(folder) === "node_modules") return [];
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries
    .filter((entry) => entry.isDirectory() || isCandidate(entry.name))
    .map((entry) =>
      entry.isDirectory() ? findCandidates(join(folder, entry.name), levels - 1) : join(folder, entry.name),
    );
  return (await Promise.all(found)).flat();
}

async function filterSecrets(
  files: string[],
  isSecretText: (text: string) => boolean,
  byName = true,
): Promise<string[]> {
  const limit = createQueue(32);
  const isSecret = async (file: string) => {
    const stats = await stat(file);
    if (!stats.isFile()) return false;
    if (byName && SECRET_NAME.test(basename(file))) return true;
    return stats.size < MAX_SECRET_BYTES && isSecretText(await readFile(file, "utf8"));
  };
  const secret = await Promise.all(files.map((file) => limit(() => isSecret(file)).catch(() => false)));
  return files.filter((_, index) => secret[index]);
}

/** A script's folder is readable, except for the keys in it. */
export async function findSecretFilesBeside(paths: string[]): Promise<string[]> {
  const folders = [...new Set(paths.map((path) => (isFolder(path) ? path : dirname(path))))];
  const files = (await Promise.all(folders.map((folder) => findCandidates(folder, 1)))).flat();
  const keys = files.filter((file) => SECRET_NAME.test(basename(file)) || KEY_FILE.test(file));
  return filterSecrets(keys, (text) => text.includes("PRIVATE KEY"));
}

/** The files in the user's checkout that git doesn't track, and that hold a secret by their name or their text. */
export async function findUntrackedSecretFiles(forge: Forge): Promise<string[]> {
  const repository = tryRepository(forge);
  if (!repository) return [];
  const listings = await Promise.all(
    [[], ["--ignored", "--directory"]].map((more) =>
      repository.git(["ls-files", "-z", "--others", "--exclude-standard", ...more]),
    ),
  );
  const paths = listings.flatMap(splitNul).map((path) => join(repository.root, path));
  const found = await Promise.all(paths.map((path) => (path.endsWith("/") ? findCandidates(path) : path)));
  return filterSecretSettings(found.flat());
}

/** Those of these files that are not code, and that hold a secret by their name or their text. */
export function filterSecretSettings(files: string[], { byName = true } = {}): Promise<string[]> {
  const candidates = [...new Set(files)].filter((file) => isCandidate(basename(file)));
  return filterSecrets(candidates, (text) => !text.includes("\0") && SECRET_TEXT.test(text), byName);
}
