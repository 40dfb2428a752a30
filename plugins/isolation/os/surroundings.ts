import { readdirSync, statSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { Config, Forge, Permission } from "forge-agent";
import { FORGE_FILES, isFolder, realOf } from "../paths.js";
import { MAC_PROGRAMS } from "./macos.js";
import { SOCKET_FOLDERS } from "./places.js";

/** What is the same for every command of a run. */
export interface Surroundings {
  homes: string[];
  /** Folders that a command finds empty, but for what it is granted. */
  veiled: string[];
  /** Programs and scripts that the user has pointed to, wherever they lie. */
  named: string[];
  /** The programs on PATH that are links. An installer puts one in a folder such as ~/.local/bin, and the program elsewhere. */
  linked: string[];
}

export function surroundingsOf({ config, env }: Pick<Forge, "config" | "env">): Surroundings {
  const homes = [...new Set([homedir(), accountHome()])].filter((home) => home !== "/");
  return {
    homes,
    veiled: [...homes, ...SOCKET_FOLDERS, tmpdir()],
    named: [...FORGE_FILES, MAC_PROGRAMS, process.execPath, ...pathsInCommands(config)],
    linked: linkedPrograms(env.PATH ?? ""),
  };
}

function pathsInCommands({ worker_command, project }: Config): string[] {
  const commands = [{ worker_command }, project.commands, project.services, ...project.parts.map((p) => p.commands)];
  return commands.flatMap((group) => Object.values(group)).flatMap((command) => pathsIn(`${command}`));
}

/** The paths in the config's commands that the sandbox would otherwise hide. A script in the temp folder is no secret. */
export function findOpenedPaths(config: Config): Permission[] {
  const isHidden = (real: string) =>
    [homedir(), accountHome(), ...SOCKET_FOLDERS, tmpdir()].some((folder) => real.startsWith(`${realOf(folder)}/`));
  const isTempScript = (real: string) =>
    real.startsWith(`${realOf(tmpdir())}/`) && !real.startsWith(`${realOf(homedir())}/`) && statSync(real).isFile();
  const value = pathsInCommands(config).filter((path) => {
    const real = realOf(path);
    return real && isHidden(real) && !isTempScript(real);
  });
  return value.length > 0 ? [{ name: "A command", why: "opens these paths in the sandbox", value }] : [];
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

const linkedPrograms = (path: string): string[] =>
  [...new Set(path.split(delimiter))]
    .filter((folder) => isAbsolute(folder) && isFolder(folder) && !/^(\/usr)?\/s?bin$/.test(folder))
    .flatMap((folder) =>
      readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isSymbolicLink())
        .map(({ name }) => join(folder, name)),
    )
    .filter(realOf);
