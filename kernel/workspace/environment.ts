import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Toolchain } from "../contracts/toolchain.js";
import type { Host } from "../host/host.js";
import type { Environment } from "../process/run.js";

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
  host: Pick<Host, "config" | "project" | "secrets">,
  toolchains: readonly Toolchain[],
): Environment {
  const { env, sandbox } = host.config.project;
  const wanted = [...BASICS, ...toolchains.flatMap(({ variables = [] }) => variables), ...env, ...sandbox.env];
  const isWanted = (name: string) =>
    wanted.some((pattern) => (pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
  return Object.fromEntries(
    Object.entries(host.project.env).filter(([name]) => isWanted(name) && !host.secrets.has(name)),
  );
}

/** Returns a TCP port that is free on the loopback. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
