import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isFolder, isWithin, tryRealPath } from "../paths.js";

/** Where the search for a program's installation must stop. */
export interface Bounds {
  homes: string[];
  checkouts: string[];
  /** Folders that are never opened whole. */
  tooWide: Set<string>;
}

const STANDALONE_FILE = /(^|\/)package\.json$|\.(pem|crt|cer|der|key|p12)$/i;
const PROGRAM_FOLDERS = ["bin", ".bin", "sbin", "shims"];
const LIBRARY_FOLDERS = ["lib", "lib64", "libexec", "pkg"];
const VERSION = /^v?\d|\d\.\d/;

const holdsAny = (folder: string, names: string[]) => names.some((name) => existsSync(join(folder, name)));

/** A folder that a package manager or a version manager fills, and whose parts need each other. */
export const isEnvironment = (folder: string): boolean =>
  basename(folder) === "node_modules" || holdsAny(folder, ["pyvenv.cfg", "conda-meta", "shims", "Cellar"]);

/** What to open for a path in a variable or a command. A script needs its folder, and a certificate nothing else. */
export function findNamedInstallation(path: string, bounds: Bounds): string[] {
  if (!tryRealPath(path)) return [path];
  // What lies beside a file in the checkout may be untracked.
  const standsAlone = STANDALONE_FILE.test(path) || isInCheckout(path, bounds) || bounds.tooWide.has(dirname(path));
  const folder = isFolder(path) || standsAlone ? path : dirname(path);
  return PROGRAM_FOLDERS.includes(basename(folder)) ? findInstallation(folder, bounds) : [folder];
}

/** What to open for the program that a link on PATH leads to. Nobody named its folder, which may hold anything. */
export function findLinkedInstallation(program: string, bounds: Bounds): string[] {
  const folder = dirname(program);
  if (bounds.tooWide.has(folder)) return [program];
  return findInstallation(PROGRAM_FOLDERS.includes(basename(folder)) ? folder : program, bounds);
}

/** The folder around `programs` is opened only if it is an installation. It may as well be a project, or dotfiles. */
function findInstallation(programs: string, bounds: Bounds): string[] {
  const parent = dirname(programs);
  const environment = findEnvironment(parent, bounds);
  if (environment) return [environment];
  if (bounds.tooWide.has(parent) || isInCheckout(programs, bounds)) return [programs];
  // A folder such as ~/.cargo or ~/.fly holds the tool's login beside its programs.
  const isToolHome = bounds.homes.includes(dirname(parent)) && /^(\.|go$)/.test(basename(parent));
  const isDistribution = holdsAny(parent, LIBRARY_FOLDERS) || VERSION.test(basename(parent));
  const isWhole = isDistribution && !isToolHome && !holdsAny(parent, [".git", ".env"]);
  return isWhole ? [parent] : [programs, join(parent, "lib"), join(parent, "libexec")];
}

/** The outermost environment that holds this folder. */
function findEnvironment(folder: string, bounds: Bounds): string | undefined {
  if (folder === "/" || bounds.tooWide.has(folder)) return undefined;
  return findEnvironment(dirname(folder), bounds) ?? (isEnvironment(folder) ? folder : undefined);
}

const isInCheckout = (path: string, { checkouts }: Bounds) => checkouts.some((checkout) => isWithin(checkout, path));
