import { statSync } from "node:fs";
import { join } from "node:path";
import type { Forge, SitePlan } from "forge-agent";
import { readTextOrEmpty } from "#kit";
import { formatHost, type Host, isLoopback, LOCALHOST, parseHosts } from "./hosts.js";
import { listLoopbackServers } from "./listeners.js";

const MAX_SETTINGS_BYTES = 100_000;
const COMPOSE_FILE = /(^|\/)(docker-)?compose[\w.-]*\.ya?ml$/;

const onLocalhost = (ports: Iterable<string>): Host[] =>
  [...ports].map((port) => ({ host: LOCALHOST, port: Number(port) }));

/** The loopback servers in what the user gives the tests: `project.env`, and the files of `project.copy`. */
export function findConfiguredServices({ config, home }: Forge, named: Record<string, string>): Host[] {
  const files = config.project.copy
    .map((path) => join(home, path))
    .filter((file) => (statSync(file, { throwIfNoEntry: false })?.size ?? 0) < MAX_SETTINGS_BYTES);
  const text = [...Object.entries(named).map((pair) => pair.join("=")), ...files.map(readTextOrEmpty)].join("\n");
  const addresses = [...text.matchAll(/([a-z]+)(?:\+\w+)?:\/\/(?:[^\s/]*@)?([\w.]+(?::\d+)?)/g)].map(
    ([, scheme, host]) => `${scheme}://${host}`,
  );
  const ports = text.match(/(?<=[A-Z_]PORT\W{1,3}|\bport: ?|(?:localhost|127\.0\.0\.1):)\d{2,5}\b/g) ?? [];
  return [...parseHosts(addresses).filter(({ host, port }) => isLoopback(host) && port), ...onLocalhost(ports)];
}

/** The servers of `project.services` with `isolated: false`. */
export class UnsandboxedServices {
  /** A service that stays up opens its port only for the first site. */
  private readonly seen = new Map<string, Host>();

  constructor(private readonly forge: Forge) {}

  /** Those that `start` opened, and those that its commands or the base's Compose files name. */
  async startedBy(start: () => Promise<void>, { env, base }: SitePlan): Promise<Host[]> {
    const before = new Set((await listLoopbackServers()).map(formatHost));
    await start();
    const { up, ready } = this.forge.config.project.services;
    const files = /compose/.test(up ?? "") ? base?.tree.paths.filter((path) => COMPOSE_FILE.test(path)) : [];
    const text = [up, ready, env.PORT, ...((await base?.tree.readAll(files ?? [])) ?? [])].join("\n");
    const mentioned = new Set(text.match(/(?<![\w.])\d{2,5}(?![\w.])/g)?.map(Number));
    const servers = await listLoopbackServers();
    const isOurs = (server: Required<Host>) =>
      !before.has(formatHost(server)) || this.seen.has(formatHost(server)) || mentioned.has(server.port);
    const ours = servers.filter(isOurs);
    for (const server of ours) this.seen.set(formatHost(server), server);
    // A server that has no `ready` check may open its port later.
    return [...ours, ...onLocalhost(env.PORT ? [env.PORT] : [])];
  }
}
