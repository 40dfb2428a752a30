import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import type { Environment, Plugin, Repository } from "forge-agent";
import { validate } from "#config";
import type { Config, Permission } from "#kernel";
import { splitNul } from "#kernel";
import { readDotenv } from "./dotenv.js";
import { extendSchema } from "./extend-schema.js";
import { KERNEL_SETTINGS, listPermissions } from "./setting-permissions.js";

export const settingsOf = (plugins: readonly Plugin[]) => plugins.flatMap(({ settings = [] }) => settings);

/** What a checked config asks for, as the kernel and these plugins declare it. */
export const findPermissions = (plugins: readonly Plugin[], config: Config, home: string): Permission[] => [
  ...listPermissions([...KERNEL_SETTINGS, ...settingsOf(plugins)], config),
  ...plugins.flatMap((plugin) => plugin.permissions?.({ config, home }) ?? []),
];

/** As `findPermissions`, for data that isn't checked yet. Invalid data asks for nothing, since it will be refused. */
export function findPermissionsIn(data: unknown, plugins: readonly Plugin[], home: string): Permission[] {
  try {
    return findPermissions(plugins, validate({ file: "", data }, extendSchema(settingsOf(plugins))), home);
  } catch {
    return [];
  }
}

export interface Dotenv {
  variables: Environment;
  /** Set where git tracks the file: it is then the repository's, and not the user's. */
  permission?: Permission;
}

export interface LocalFiles {
  dotenvs: Dotenv[];
  /** Holds a permission if git tracks the journal. */
  state: Permission[];
}

/** Reads the `.env` files, and checks whether git tracks them or `.forge/`. */
export async function readLocalFiles(
  repository: Repository | undefined,
  root: string,
  home: string,
): Promise<LocalFiles> {
  const names = [...new Set([".env", relative(root, join(home, ".env"))])].filter((name) =>
    existsSync(join(root, name)),
  );
  const asked = [...names, ...(existsSync(join(root, ".forge")) ? [".forge"] : [])];
  // Some file systems ignore case.
  const listing = ["--no-literal-pathspecs", "ls-files", "-z", "--", ...asked.map((name) => `:(icase,literal)${name}`)];
  const listed = repository && asked.length > 0 ? await repository.git(listing) : "";
  const tracked = splitNul(listed.toLowerCase());
  const dotenvs = names.map((name): Dotenv => {
    const variables = readDotenv(join(root, name));
    const permission = { name, why: "is tracked by git, and sets variables for Forge", value: variables };
    return { variables, permission: tracked.includes(name.toLowerCase()) ? permission : undefined };
  });
  const holdsJournal = tracked.some((path) => path === ".forge" || path.startsWith(".forge/journal"));
  const journal = { name: ".forge", why: "is tracked by git, and holds approvals and queued work" };
  return { dotenvs, state: holdsJournal ? [journal] : [] };
}

/** Whether Forge or a plugin reads one of these variables itself. */
export const affectsForge = (variables: Environment, plugins: readonly Plugin[]): boolean =>
  Object.keys(variables).some(
    (name) => name.startsWith("FORGE_") || plugins.some(({ readsVariables }) => readsVariables?.test(name)),
  );
