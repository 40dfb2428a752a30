import { readdirSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { Forge } from "forge-agent";
import { FORGE_FILES, isFolder, isWithin, realOf } from "../paths.js";
import { SOCKET_FOLDERS } from "./places.js";

/** What is the same for every command of a run. */
export interface Surroundings {
  homes: string[];
  /** Folders that a command finds empty, but for what it is granted. */
  veiled: string[];
  /** Programs and scripts that the user has pointed to, wherever they lie. */
  named: string[];
}

export function surroundingsOf({ config, env }: Pick<Forge, "config" | "env">): Surroundings {
  const homes = [...new Set([homedir(), accountHome()])].filter((home) => home !== "/");
  const { worker_command, project } = config;
  const commands = [{ worker_command }, project.commands, project.services, ...project.parts.map((p) => p.commands)];
  return {
    homes,
    veiled: [...homes, ...SOCKET_FOLDERS, tmpdir()],
    named: [
      ...FORGE_FILES,
      process.execPath,
      ...commands.flatMap((group) => Object.values(group)).flatMap((command) => pathsIn(`${command}`)),
      ...linkedPrograms(env.PATH ?? "", homes),
    ],
  };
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

/** Installers put a link in a folder such as ~/.local/bin, and the program elsewhere. */
const linkedPrograms = (path: string, homes: string[]): string[] =>
  path
    .split(delimiter)
    .filter((folder) => homes.some((home) => isWithin(home, folder)) && isFolder(folder))
    .flatMap((folder) =>
      readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isSymbolicLink())
        .flatMap(({ name }) => realOf(join(folder, name)) ?? []),
    );
