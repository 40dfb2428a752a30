import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Site } from "forge-agent";
import picomatch from "picomatch";

const MAX_LINKS = 40;

/** The names of files that hold secrets, in any folder. */
export const SECRET_FILES = [
  ...[".env", ".env.*", ".envrc", "*.env", ".netrc", ".pgpass"],
  ...["rsa", "dsa", "ecdsa", "ed25519"].map((kind) => `id_${kind}`),
  ...["pem", "key", "p12", "pfx", "ppk", "jks", "keystore"].map((extension) => `*.${extension}`),
];
const isSecretName = picomatch(SECRET_FILES, { dot: true, nocase: true, ignore: "*.{example,sample,template,dist}" });

/** Where file tools work. */
export type FileScope = Pick<Site, "root" | "sandbox"> & { holdsSecrets?: boolean };

const isWithin = (folder: string, path: string) => relative(folder, path).split(sep)[0] !== "..";

/** Follows every link in a path, even if the file doesn't exist yet. */
function resolveLinks(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT" || links > MAX_LINKS) throw error;
  }
  const inRealFolder = join(resolveLinks(dirname(path), links), basename(path));
  const dangles = lstatSync(inRealFolder, { throwIfNoEntry: false })?.isSymbolicLink();
  return dangles ? resolveLinks(resolve(dirname(inRealFolder), readlinkSync(inRealFolder)), links + 1) : inRealFolder;
}

/** Returns the real path for a file tool to use now. Throws if it is outside the site, or hidden. */
export function confine(site: FileScope, path: string): string {
  const root = resolveLinks(site.root);
  const real = resolveLinks(resolve(root, path));
  if (!isWithin(root, real)) throw new Error(`${path} leads outside the working folder, where file tools don't go.`);
  if (relative(root, real).toLowerCase().split(sep).includes(".git")) throw new Error(`${path} is git's own.`);
  // If the working folder contains the home folder, it contains the user's credentials too.
  const home = resolveLinks(homedir());
  const isPrivate = isWithin(root, home) && isWithin(home, real) && relative(home, real).startsWith(".");
  const hidden = site.sandbox.hidden.map((one) => resolveLinks(one)).filter((one) => isWithin(root, one));
  // A virtualenv may be named .env, and a file that isn't there yet holds nothing.
  const isSecret =
    site.holdsSecrets &&
    [path, real].some((one) => isSecretName(basename(one))) &&
    lstatSync(real, { throwIfNoEntry: false })?.isFile();
  if (isPrivate || isSecret || hidden.some((one) => isWithin(one, real)))
    throw new Error(`${path} is private to the user.`);
  return real;
}

/** As `confine`, but also refuses a path that the sandbox makes read-only. */
export function confineWrite(site: FileScope, path: string): string {
  const root = resolveLinks(site.root);
  const real = confine(site, path);
  const readOnly = site.sandbox.readable.filter((one) => one !== root && isWithin(root, one));
  if (readOnly.some((one) => isWithin(one, real)))
    throw new Error(`${path} is read-only. Tell the user what to change.`);
  return real;
}
