// The settings files of npm, pnpm, Yarn and Bun, each read as the registries and the credentials that it names.
import type { Environment } from "forge-agent";
import { credentialsInUrls } from "forge-agent/kit";
import { basicAuth, expandVariables, type Table, tableAt, variablesIn } from "#kit";
import type { RegistryCredential } from "#shared";

export interface Registries {
  urls: string[];
  credentials: RegistryCredential[];
}

/** Below `-/`, a registry lists and makes tokens. Artifactory shows the login at `auth`. */
const ACCOUNT_PATHS = ["-/", "auth/"];

type Login = Partial<Record<"token" | "basic" | "user" | "password" | "base64Password", unknown>>;

function registryWith(url: unknown, login: Login, env: Environment): Registries {
  if (typeof url !== "string") return { urls: [], credentials: [] };
  const read = (field: keyof Login) => expandVariables(`${login[field] ?? ""}`, env);
  const token = read("token");
  const basic = read("basic");
  const user = read("user");
  const password = read("password") || Buffer.from(read("base64Password"), "base64").toString();
  const expanded = expandVariables(url, env);
  const headers = token
    ? { authorization: `Bearer ${token}` }
    : basic
      ? { authorization: `Basic ${basic.includes(":") ? btoa(basic) : basic}` }
      : password && basicAuth(user, password);
  const found = headers ? [{ url: expanded, headers }] : credentialsInUrls([expanded]);
  const variables = variablesIn(headers ? Object.values(login).join(" ") : url);
  return { urls: [expanded], credentials: found.map((one) => ({ ...one, variables, except: ACCOUNT_PATHS })) };
}

export const joined = (all: Registries[]): Registries => ({
  urls: all.flatMap(({ urls }) => urls),
  credentials: all.flatMap(({ credentials }) => credentials),
});

/** Reads .npmrc, and the .yarnrc of Yarn 1, which has a space in place of `=`. */
export function parseNpmrc(text: string): Record<string, string> {
  const lines = text.split(/\r?\n/).map((line) => line.match(/^\s*"?([^\s=;#"][^\s="]*)"?\s*[=\s]\s*(.*?)\s*$/));
  const unquoted = (value: string) => value.match(/^(["'])(.*)\1$/)?.[2] ?? value.replace(/\s[;#].*/, "");
  return Object.fromEntries(lines.flatMap((line) => (line ? [[line[1], unquoted(line[2] ?? "")]] : [])));
}

export function fromNpmrc(settings: Record<string, string>, env: Environment): Registries {
  const loginAt = (prefix: string): Login => ({
    token: settings[`${prefix}_authToken`],
    basic: settings[`${prefix}_auth`],
    user: settings[`${prefix}username`],
    base64Password: settings[`${prefix}_password`],
  });
  const named = Object.entries(settings)
    .filter(([key]) => /(^|:)registry$/.test(key))
    .map(([key, url]) => registryWith(url, key === "registry" ? loginAt("") : {}, env));
  // A login is keyed by its registry's URL, without the scheme. It doesn't make that a registry of the project's.
  const prefixes = new Set(Object.keys(settings).flatMap((key) => key.match(/^\/\/.*:(?=\w+$)/) ?? []));
  const logins = [...prefixes].flatMap((prefix) =>
    ["https:", "http:"].flatMap(
      (scheme) => registryWith(scheme + prefix.slice(0, -1), loginAt(prefix), env).credentials,
    ),
  );
  return joined([...named, { urls: [], credentials: logins }]);
}

export function fromYarnrc(settings: Table, env: Environment): Registries {
  const at = (url: unknown, entry: unknown) => {
    const { npmAuthToken: token, npmAuthIdent: basic } = tableAt(entry);
    return registryWith(url, { token, basic }, env);
  };
  const byRegistry = Object.entries(tableAt(settings, "npmRegistries")).map(([url, entry]) => ({
    ...at(url.replace(/^\/\//, "https://"), entry),
    urls: [],
  }));
  const scopes = Object.values(tableAt(settings, "npmScopes"));
  return joined([...[settings, ...scopes].map((entry) => at(tableAt(entry).npmRegistryServer, entry)), ...byRegistry]);
}

export function fromBunfig(settings: Table, env: Environment): Registries {
  const entries = [tableAt(settings, "install").registry, ...Object.values(tableAt(settings, "install", "scopes"))];
  return joined(
    entries.map((entry) => {
      // Bun writes a variable as $NAME.
      const { url, token, username, password } = JSON.parse(
        JSON.stringify(typeof entry === "string" ? { url: entry } : tableAt(entry)).replace(/\$(\w+)/g, "$${$1}"),
      );
      return registryWith(url, { token, user: username, password }, env);
    }),
  );
}
