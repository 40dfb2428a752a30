// Helpers for a toolchain's `packageSettings`: reading the user's files, and taking credentials out of them.
import { readFileSync } from "node:fs";
import type { Environment } from "forge-agent";
import type { RegistryCredential } from "#shared";
import { parseToml, type Table } from "./toml.js";

/** The value to give a tool that insists on a credential. Forge's proxy sends the real one. */
export const PLACEHOLDER = "held-by-forge";

const SECRET_NAME =
  /token|passw|passphrase|secret|credential|cookie|auth(ident|orization)?$|(^|[\W_]|api)key$|(^|[\W_])(pat|pass|pwd|otp)$/i;
const URL_LOGIN = /(?<=\w:\/\/)[^\s/"'<>]*@/g;

/** Whether the name of a setting or variable suggests a secret, such as `token` or `api_key`. */
export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** Removes the user name and password from each URL in a text. */
export const withoutLogins = (text: string): string =>
  text.replace(URL_LOGIN, (login) => (login === "git@" ? login : ""));

/** The http and https URLs in a text. */
export const urlsIn = (text: string): string[] => text.match(/https?:\/\/[^\s"'<>,|)\]}]+/g) ?? [];

/** The HTTP header for a login with a user name and password. */
export const basicAuth = (user: string, password: string): Record<string, string> => ({
  authorization: `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`,
});

/** A credential for each URL that holds a login. */
export const credentialsInUrls = (urls: string[]): RegistryCredential[] =>
  urls.flatMap((url) => {
    if (!URL.canParse(url)) return [];
    const { username, password } = new URL(url);
    const decode = (text: string) =>
      new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get("v") ?? "";
    return username ? { url: withoutLogins(url), headers: basicAuth(decode(username), decode(password)) } : [];
  });

/**
 * A copy of parsed settings with no logins in URLs, and no fields that are named like a secret or that `drops` matches.
 */
export function withoutSecrets<Value>(value: Value, drops?: RegExp): Value {
  if (typeof value === "string") return withoutLogins(value) as Value;
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, drops)) as Value;
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  const kept = Object.entries(value).filter(([name]) => !isSecretName(name) && !drops?.test(name));
  return Object.fromEntries(kept.map(([name, held]) => [name, withoutSecrets(held, drops)])) as Value;
}

/** Whether `withoutSecrets` would take anything out. */
export const holdsSecrets = (value: unknown): boolean =>
  JSON.stringify(value) !== JSON.stringify(withoutSecrets(value));

/** Reads a file on this machine. Returns "" if it is missing or unreadable. */
export function readTextOrEmpty(file: string | undefined): string {
  try {
    return file ? new TextDecoder().decode(readFileSync(file)) : "";
  } catch {
    return "";
  }
}

/** Parses TOML. Returns an empty table for invalid text, since the tool that owns the file reports that better. */
export function parseTomlOrEmpty(text: string | null): Table {
  try {
    return text ? parseToml(text) : {};
  } catch {
    return {};
  }
}

const VARIABLE = /\$\{(\w+)\??(?::?-([^}]*))?\}/g;

/** The names in each `${NAME}` or `${NAME:-fallback}`. */
export const variablesIn = (text: string): string[] => [...text.matchAll(VARIABLE)].map(([, name = ""]) => name);

/** Replaces each `${NAME}` or `${NAME:-fallback}` in a text with its value. */
export const expandVariables = (text: string, env: Environment): string =>
  text.replace(VARIABLE, (_, name: string, fallback = "") => env[name] || fallback);

/**
 * A sandbox's values for the variables that a project's settings name: a registry's URL with no login, or
 * `PLACEHOLDER`.
 */
export function placeholdersFor(names: string[], credentials: RegistryCredential[], env: Environment): Environment {
  const held = credentials.flatMap(({ variables = [] }) => variables);
  const values = [...names, ...held].flatMap((name) => {
    const value = env[name] ?? "";
    if (/^https?:\/\/[^?]*$/.test(value) && /registry|index|repo|mirror/i.test(name))
      return [[name, withoutLogins(value)]];
    return held.includes(name) || isSecretName(name) ? [[name, PLACEHOLDER]] : [];
  });
  return Object.fromEntries(values);
}

/**
 * Keeps the credentials of a project's own settings that come from the user's variables. The others are in every
 * worktree anyway.
 */
export const fromUsersVariables = (credentials: RegistryCredential[]): RegistryCredential[] =>
  credentials.filter(({ variables }) => variables?.length).map((one) => ({ ...one, chosenByProject: true }));
