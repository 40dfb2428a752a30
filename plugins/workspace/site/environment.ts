import type { Environment, Forge, Toolchain } from "forge-agent";

const BASICS = [
  "PATH",
  "HOME",
  "USER",
  "LOGNAME",
  "SHELL",
  "LANG",
  "LC_*",
  "TZ",
  "SSL_CERT_*",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "NODE_EXTRA_CA_CERTS",
].concat(["http_proxy", "https_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()]));

/**
 * Returns the variables for workers and tests: the basics, and those that toolchains and the config name. Never a
 * declared secret.
 */
export function minimalEnvironment(
  forge: Pick<Forge, "config" | "env" | "secrets">,
  toolchains: readonly Toolchain[],
): Environment {
  const { env, sandbox } = forge.config.project;
  const wanted = [...BASICS, ...toolchains.flatMap(({ variables = [] }) => variables), ...env, ...sandbox.env];
  const isWanted = (name: string) =>
    wanted.some((pattern) => (pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
  return Object.fromEntries(Object.entries(forge.env).filter(([name]) => isWanted(name) && !forge.secrets.has(name)));
}
