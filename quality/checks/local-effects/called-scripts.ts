import { readlink, realpath } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Change, Forge, Tree } from "forge-agent";
import { diskSource, type FileSource, findCalledFiles } from "#config";
import { parseJson, splitNul, tryGit } from "#kernel";
import { findHooksFolder } from "#shared";
import { isInTestData } from "#syntax";
import { HOOK_KEYS_OF_PACKAGE, INSTALL_SCRIPTS, STARTS_COMMANDS } from "./names.js";

/** The keys of git's config whose values git runs by itself. */
const GIT_COMMANDS = /^(filter|merge|diff|hook|credential|gpg)\.|^core\.(fsmonitor|sshcommand|askpass|editor|pager)$/;
const GIT_INCLUDES = /^include(if\..*)?\.path$/;

export interface GitSetUp {
  hooksFolder: string;
  settings: { key: string; value: string }[];
  /** The files that its config includes. */
  included: string[];
}

export async function readGitSetUp({ repository }: Forge): Promise<GitSetUp> {
  const [folder, listing] = await Promise.all([
    findHooksFolder(repository),
    repository.git(["config", "-z", "--list", "--show-origin"]).then(splitNul),
  ]);
  // Origins and settings alternate.
  const settings = listing.flatMap((origin, at) => {
    const [, key = "", value = ""] = listing[at + 1]?.match(/^(.*)\n([\s\S]*)$/) ?? [];
    return at % 2 === 0 && origin.startsWith("file:") ? { key, value, file: origin.slice("file:".length) } : [];
  });
  const included = settings
    .filter(({ key }) => GIT_INCLUDES.test(key))
    .map(({ file, value }) => resolve(repository.root, dirname(file), value));
  return { hooksFolder: await followLinks(folder), settings, included };
}

/** Whether a git config file makes git run a program, or read settings or hooks from elsewhere. */
export async function runsPrograms(file: string): Promise<boolean> {
  const { stdout } = await tryGit(["config", "--file", file, "-z", "--list", "--name-only"], { cwd: "/" });
  return splitNul(stdout.toString()).some(
    (key) => GIT_COMMANDS.test(key) || GIT_INCLUDES.test(key) || key === "core.hookspath",
  );
}

/** The hook settings in a package.json, as text. */
export function findPackageHooks(text: string | null): string {
  const manifest = Object(parseJson(text ?? ""));
  return HOOK_KEYS_OF_PACKAGE.flatMap((key) => JSON.stringify(manifest[key]) ?? []).join("\n");
}

/** The changed files that a hook, an install, a shell's set-up or a command of the config would run on the user's machine. */
export async function findChangedScripts(
  forge: Forge,
  git: GitSetUp,
  { base, head, files }: Change,
): Promise<string[]> {
  const { root } = forge.repository;
  const changed = new Set(files.map(({ path }) => path));
  const listChanged = async (called: Iterable<string>) => {
    const paths = await Promise.all([...called].map(async (key) => [key, await followLinks(key)]));
    return paths.flat().filter((key) => changed.has(relative(root, key).replace(/(?<=package\.json)#.*/, "")));
  };
  const findIn = (tree: Tree) =>
    findScripts(forge, git, { root, paths: tree.paths, source: overlay(root, tree, changed) });
  const after = await findIn(head);
  const keys = await listChanged(after.keys());
  // Of a package.json, only the scripts that are called count.
  const before = keys.some((key) => key.includes("package.json#")) ? await findIn(base) : undefined;
  return keys
    .filter((key) => !key.includes("package.json#") || before?.get(key) !== after.get(key))
    .map((key) => relative(root, key).replace(/(?<=package\.json)#.*/, ""));
}

/** The text of each file that runs outside the sandbox, by absolute path. `paths` are the project's files, from `root`. */
export async function findScripts(
  forge: Forge,
  git: GitSetUp,
  { root, paths, source }: { root: string; paths: readonly string[]; source: FileSource },
): Promise<Map<string, string>> {
  const local = [root, join(root, ".claude"), forge.home].flatMap((folder) =>
    source.list(folder).map((name) => join(folder, name)),
  );
  const starters = [...local, ...paths.map((path) => join(root, path))].filter((path) =>
    STARTS_COMMANDS.some((names) => names.test(relative(root, path))),
  );
  const hooks = source.list(git.hooksFolder).filter((name) => !name.endsWith(".sample"));
  const readScripts = async (paths: string[]) => {
    const targets = new Set(await Promise.all(paths.map(followLinks)));
    return Promise.all([...targets].map(async (path) => ({ path, text: (await source.read(path)) ?? "" })));
  };
  const hookFiles = await readScripts([...starters, ...hooks.map((name) => join(git.hooksFolder, name))]);
  const hookScripts = hookFiles.map(({ path, text }) => ({ path, text: withoutPermissions(text) }));
  const allowedScripts = await readScripts(forge.permissions.flatMap(({ files = [] }) => files));
  const commands = [
    ...git.settings.flatMap(({ key, value }) => (GIT_COMMANDS.test(key) ? value : [])),
    ...forge.permissions.flatMap(({ commands = [] }) => commands),
  ];
  const folders = [...new Set([root, forge.home])];
  const called = await findCalledFiles([...commands.map((text) => ({ text })), ...allowedScripts], folders, source);
  // Tests reach all the product's code, so to follow them would hold every change.
  const byHooks = await findCalledFiles(
    [{ text: findPackageHooks(await source.read(join(root, "package.json"))) }, ...hookScripts],
    folders,
    source,
    ({ path, isImported }) => !isImported && forge.roleOf(relative(root, path)) === "test",
  );
  const byInstall = await findInstallScripts(forge, root, paths, source);
  const scripts = [...hookScripts, ...allowedScripts].map(({ path, text }) => [path, text] as const);
  // A link is enough to make a tracked file the user's `.env`.
  const dotenvs = local.filter((path) => basename(path) === ".env").map((path) => [path, ""] as const);
  return new Map([...dotenvs, ...scripts, ...called, ...byHooks, ...byInstall]);
}

/** The commands that an agent's settings permit run only when someone asks for them. */
function withoutPermissions(text: string): string {
  const { permissions, ...automatic } = Object(parseJson(text));
  return permissions ? JSON.stringify(automatic, null, 1) : text;
}

/** The install scripts of every package, and the programs that they start. */
async function findInstallScripts(
  forge: Forge,
  root: string,
  paths: readonly string[],
  source: FileSource,
): Promise<Map<string, string>> {
  const isData = (path: string) => forge.roleOf(path) === "test" && isInTestData(path);
  const manifests = paths.filter((path) => basename(path) === "package.json" && !isData(path));
  const texts = await Promise.all(manifests.map((manifest) => source.read(join(root, manifest))));
  const scripts = manifests.flatMap((manifest, at) => {
    const path = join(root, manifest);
    const all = Object.entries(Object(Object(parseJson(texts[at] ?? "")).scripts));
    return all.flatMap(([name, text]) => (INSTALL_SCRIPTS.test(name) ? { name, path, text: String(text) } : []));
  });
  // `prepare` often builds the product, and names its source without running it.
  const called = await findCalledFiles(scripts, [], source, ({ isRun, isImported }) => isImported || !isRun);
  return new Map([...scripts.map(({ path, name, text }) => [`${path}#${name}`, text] as const), ...called]);
}

/** The user's files as they would be with this tree checked out. */
function overlay(root: string, tree: Tree, changed: ReadonlySet<string>): FileSource {
  const disk = diskSource();
  const listings = new Map<string, Set<string>>();
  for (const path of tree.paths) {
    const folder = join(root, dirname(path));
    listings.set(folder, (listings.get(folder) ?? new Set()).add(basename(path)));
  }
  const merged = new Map<string, string[]>();
  const texts = new Map<string, Promise<string | null>>();
  const read = async (path: string) =>
    (await tree.read(relative(root, path))) ?? (changed.has(relative(root, path)) ? "" : disk.read(path));
  return {
    read(path) {
      if (!texts.has(path)) texts.set(path, read(path));
      return texts.get(path) as Promise<string | null>;
    },
    list(folder) {
      if (!merged.has(folder))
        merged.set(folder, [...new Set([...(listings.get(folder) ?? []), ...disk.list(folder)])]);
      return merged.get(folder) ?? [];
    },
  };
}

/** A link may lead to a file that only the change brings. */
const followLinks = (path: string): Promise<string> =>
  realpath(path)
    .catch(async () => resolve(dirname(path), await readlink(path)))
    .catch(() => path);
