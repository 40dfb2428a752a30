import { isDeepStrictEqual } from "node:util";
import type { Environment, Plugin } from "forge-agent";
import { type FoundConfig, isCode } from "#config";
import type { Permission } from "#kernel";
import type { Consent } from "./consent.js";
import { affectsForge, type Dotenv, findPermissionsIn, type LocalFiles } from "./permissions.js";

/** What decides which permissions the user is asked for. */
export interface ConsentContext {
  consent: Consent;
  found: FoundConfig;
  /** The project's folder in the checkout. */
  home: string;
  /** The permissions to load the config's `plugins`. */
  listed: Permission[];
  local: LocalFiles;
  /** Whether the user named a config file outside the repository. */
  isUsersFile: boolean;
  /** The part of the config that comes from the user, and so needs no consent. */
  usersOwn: unknown;
}

/** Asks for all that the repository's own files want to do outside the sandbox. Throws a `UsageError` on a refusal. */
export async function requireConsent(
  { consent, found, home, listed, local, isUsersFile, usersOwn }: ConsentContext,
  permissions: Permission[],
  plugins: readonly Plugin[],
): Promise<void> {
  const actsOutsideSandbox = listed.length + permissions.length > 0 || isCode(found.document.file);
  const trackedDotenvs = local.dotenvs.flatMap(({ permission, variables }) =>
    permission && (actsOutsideSandbox || affectsForge(variables, plugins)) ? permission : [],
  );
  const missing = await consent.findMissing(permissions, home);
  const fromUser = missing.length > 0 ? findPermissionsIn(usersOwn, plugins, found.home) : [];
  // A permission with files comes from those files, whoever wrote the config.
  const fromRepository = missing.filter((one) => one.files || !fromUser.some((other) => isDeepStrictEqual(one, other)));
  await consent.require([...(isUsersFile ? [] : listed), ...fromRepository, ...trackedDotenvs, ...local.state], home);
}

/** Returns the process's variables over those of the `.env` files. A tracked file is read only if it was allowed. */
export async function readEnvironment(consent: Consent, dotenvs: Dotenv[], home: string): Promise<Environment> {
  const permissions = dotenvs.flatMap(({ permission }) => permission ?? []);
  const notAllowed = await consent.findMissing(permissions, home);
  const readable = dotenvs.filter(({ permission }) => !permission || !notAllowed.includes(permission));
  return Object.assign({}, ...readable.map(({ variables }) => variables), process.env);
}
