import type { Environment } from "forge-agent";
import { isSecretName, withoutLogins } from "#kit";

const PROXY_VARIABLES = ["http_proxy", "https_proxy"].flatMap((name) => [name, name.toUpperCase()]);
const NO_PROXY = ["no_proxy", "NO_PROXY"];
/** As in `-Dhttp.proxyPassword=x` or `--token=x`. */
const OPTION = /(?<!\S)-[\w.-]+=(?:"[^"]*"|'[^']*'|\S)*/g;

/** A toolchain's variables without tokens, logins in URLs, and options that contain a secret. */
export function withoutCredentials(env: Environment): Environment {
  const withoutOptions = (value: string) =>
    value.replace(OPTION, (option) => (isSecretName(option.split("=", 1).join()) ? "" : option));
  const kept = Object.entries(env).filter(([name]) => !isSecretName(name) && !/_USER(NAME)?$/.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, withoutOptions(withoutLogins(value))]));
}

export const hasProxyLogin = (env: Environment): boolean => PROXY_VARIABLES.some((name) => env[name]?.includes("@"));

/** Points every tool at `proxy`. With none, takes the user's proxy away: Forge goes through it for the sandbox. */
export function withProxy(env: Environment, proxy: URL | undefined, { forLoopback = false } = {}): Environment {
  const rest = Object.entries(env).filter(([name]) => ![...PROXY_VARIABLES, ...NO_PROXY].includes(name));
  if (!proxy) return Object.fromEntries(rest);
  return Object.fromEntries([
    ...rest,
    ...PROXY_VARIABLES.map((name) => [name, proxy.origin]),
    ...NO_PROXY.map((name) => [name, forLoopback ? "" : "localhost,127.0.0.1,::1,0.0.0.0"]),
    ["NODE_USE_ENV_PROXY", "1"],
  ]);
}
