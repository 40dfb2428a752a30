import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import type { Forge } from "forge-agent";
import type { Config, Permission } from "#kernel";
import { readTextOrEmpty } from "#kit";
import { resolveWorkFolder, tryRepository } from "#shared";
import { existingRealPaths, FORGE_FILES, isFolder, isWithin, listFolder, tryRealPath } from "../paths.js";
import { isEnvironment } from "./installations.js";
import { KERNEL_FOLDERS, PERSONAL_FOLDERS, PROJECT_PARENTS, SOCKET_FOLDERS, SYSTEM_FOLDERS } from "./known-paths.js";
import { MAC_PROGRAMS } from "./macos.js";

/** What is the same for every command of a run. */
export interface HostPaths {
  homes: string[];
  /** The user's checkout, and the repository's other ones. */
  checkouts: string[];
  /** Folders that a command finds empty, but for what it is granted. */
  masked: string[];
  /** Projects that lie in a system folder. They are masked too, unless a variable or the config names them. */
  projects: string[];
  /** Programs and scripts that the config names, in any location. */
  named: string[];
  /** The programs on PATH that are links. An installer puts one in a folder such as ~/.local/bin, and the program elsewhere. */
  linked: string[];
}

export function findHostPaths(forge: Forge): HostPaths {
  const { config, env } = forge;
  const homes = [...new Set([homedir(), accountHome()])].filter((home) => home !== "/");
  const checkouts = findCheckouts(forge).filter((path) => !homes.some((home) => isWithin(path, home)));
  const movedFromHome = ["CONFIG", "CACHE", "DATA", "STATE"].flatMap((kind) => env[`XDG_${kind}_HOME`] || []);
  return {
    homes,
    checkouts,
    masked: [
      ...homes,
      ...PERSONAL_FOLDERS,
      ...movedFromHome,
      ...checkouts,
      dirname(forge.cache.folder),
      dirname(resolveWorkFolder(forge.cache.folder)),
      ...SOCKET_FOLDERS,
      tmpdir(),
    ],
    projects: findProjectsInSystem(),
    named: [...FORGE_FILES, MAC_PROGRAMS, process.execPath, ...pathsInCommands(config)],
    linked: findLinkedPrograms(env.PATH ?? ""),
  };
}

const findProjectsInSystem = (): string[] =>
  PROJECT_PARENTS.flatMap(listFolder).filter(
    (folder) => [".git", ".env"].some((name) => existsSync(join(folder, name))) && !isEnvironment(folder),
  );

function pathsInCommands({ worker_command, project }: Config): string[] {
  const commands = [{ worker_command }, project.commands, project.services, ...project.parts.map((p) => p.commands)];
  return commands.flatMap((group) => Object.values(group)).flatMap((command) => pathsIn(`${command}`));
}

/** The paths in the config's commands that the sandbox would otherwise hide. A script in the temp folder is no secret. */
export function findOpenedPaths(config: Config, project: string): Permission[] {
  const isInAny = (folders: string[], real: string) =>
    existingRealPaths(folders).some((folder) => folder !== "/" && isWithin(folder, real));
  const masked = [homedir(), accountHome(), ...PERSONAL_FOLDERS, ...SOCKET_FOLDERS, tmpdir()];
  const isHidden = (real: string) =>
    !existingRealPaths(["/", project, ...masked]).includes(real) &&
    (isInAny([project, ...masked, ...findProjectsInSystem()], real) ||
      !isInAny([...SYSTEM_FOLDERS, ...KERNEL_FOLDERS], real));
  const isTempScript = (real: string) =>
    real.startsWith(`${tryRealPath(tmpdir())}/`) &&
    !real.startsWith(`${tryRealPath(homedir())}/`) &&
    statSync(real).isFile();
  const value = pathsInCommands(config).filter((path) => {
    const real = tryRealPath(path);
    return real && isHidden(real) && !isTempScript(real);
  });
  return value.length > 0 ? [{ name: "A command", why: "opens these paths in the sandbox", value }] : [];
}

function findCheckouts(forge: Forge): string[] {
  const repository = tryRepository(forge);
  if (!repository) return [];
  const { root, gitDir } = repository;
  const others = join(gitDir, "worktrees");
  const linked = (isFolder(others) ? readdirSync(others) : []).map((name) =>
    readTextOrEmpty(join(others, name, "gitdir")).trim(),
  );
  const tops = [gitDir, ...linked.filter(Boolean)].map((path) => (basename(path) === ".git" ? dirname(path) : path));
  return existingRealPaths([root, ...tops]);
}

function accountHome(): string {
  try {
    return userInfo().homedir;
  } catch {
    // In a container, the user may have no account.
    return homedir();
  }
}

/** The absolute paths in a shell command, quoted or not. */
function pathsIn(command: string): string[] {
  const quoted = [...command.matchAll(/"([^"]*)"|'([^']*)'/g)].map((match) => match[1] ?? match[2] ?? "");
  const words = (command.match(/(?:\\.|[^\s"'=;&|<>()])+/g) ?? []).map((word) => word.replace(/\\(.)/g, "$1"));
  return [...quoted, ...words]
    .map((word) => word.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, homedir()))
    .filter(isAbsolute);
}

const findLinkedPrograms = (path: string): string[] =>
  [...new Set(path.split(delimiter))]
    .filter((folder) => isAbsolute(folder) && isFolder(folder) && !/^(\/usr)?\/s?bin$/.test(folder))
    .flatMap((folder) =>
      readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isSymbolicLink())
        .map(({ name }) => join(folder, name)),
    )
    .filter(tryRealPath);
