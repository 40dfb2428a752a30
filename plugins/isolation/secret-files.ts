import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type Forge, fields, UsageError } from "forge-agent";
import { isFolder } from "./paths.js";

const ALWAYS = /^\.env($|\.|rc$)|^id_(rsa|dsa|ecdsa|ed25519)(_sk)?$|\.(p12|pfx|ppk|jks|keystore)$/;
/** Such a file may as well hold a certificate, which tools need. */
const PERHAPS = /\.(pem|key)$|[_-](rsa|key)$/;
const LARGEST_KEY_BYTES = 100_000;

/** A folder that is ignored as a whole may be `secrets/`, or a huge build. Only its top levels are searched. */
const LEVELS_SEARCHED = 2;

const isSuspect = (name: string) => ALWAYS.test(name) || PERHAPS.test(name);

async function suspectsIn(folder: string, levels = LEVELS_SEARCHED): Promise<string[]> {
  if (levels === 0 || basename(folder) === "node_modules") return [];
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries
    .filter((entry) => entry.isDirectory() || isSuspect(entry.name))
    .map((entry) =>
      entry.isDirectory() ? suspectsIn(join(folder, entry.name), levels - 1) : join(folder, entry.name),
    );
  return (await Promise.all(found)).flat();
}

async function isSecret(file: string): Promise<boolean> {
  const name = basename(file);
  if (!isSuspect(name)) return false;
  const stats = await stat(file);
  if (!stats.isFile()) return false;
  return ALWAYS.test(name) || (stats.size < LARGEST_KEY_BYTES && (await readFile(file)).includes("PRIVATE KEY"));
}

async function secretsAmong(files: string[]): Promise<string[]> {
  const secret = await Promise.all(files.map((file) => isSecret(file).catch(() => false)));
  return files.filter((_, index) => secret[index]);
}

/** A script's folder is readable, but not the keys that lie in it. */
export async function secretFilesBeside(paths: string[]): Promise<string[]> {
  const folders = [...new Set(paths.map((path) => (isFolder(path) ? path : dirname(path))))];
  return secretsAmong((await Promise.all(folders.map((folder) => suspectsIn(folder, 1)))).flat());
}

/** The private keys and `.env` files that lie in the user's checkout and not in git, which no worktree has a right to. */
export async function secretFilesOf(forge: Forge): Promise<string[]> {
  try {
    const { repository } = forge;
    const listings = await Promise.all(
      [[], ["--ignored", "--directory"]].map((more) =>
        repository.git(["ls-files", "-z", "--others", "--exclude-standard", ...more]),
      ),
    );
    const paths = listings.flatMap(fields).map((path) => join(repository.root, path));
    const found = await Promise.all(paths.map((path) => (path.endsWith("/") ? suspectsIn(path) : path)));
    return secretsAmong([...new Set(found.flat())]);
  } catch (error) {
    // Outside a repository there is no checkout.
    if (error instanceof UsageError) return [];
    throw error;
  }
}
