import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "#shared";
import { Gateway, type GatewayOptions } from "./gateway.js";
import {
  formatHost,
  type Host,
  isLinkLocal,
  isLoopback,
  LOCALHOST,
  matches,
  parseHost,
  parseHosts,
  type Target,
} from "./hosts.js";
import { isLoopbackName, listLoopbackServers } from "./listeners.js";
import type { NetworkPool, PrivateNetwork, TrafficHandler } from "./private-network.js";

const WEB_PORTS = [80, 443];
/** Resolvers give up soon. A name that isn't decided by then resolves, and its connection waits for the decision. */
const LOOKUP_MS = 3000;
const MAX_REFUSALS = 20;
const FAILED_CONNECTION = /^.*(refused|connect).*$/gim;
const LOOPBACK_ENDPOINT = /(localhost|127\.\d+\.\d+\.\d+)\W{1,4}(?:port )?(\d{2,5})\b/g;

export interface NetworkPolicy extends Pick<GatewayOptions, "upstream" | "credentials" | "authority"> {
  /** What `network: allowlist` allows. */
  allowlist: Host[];
  /** Those of them that the config names. */
  named?: Host[];
  /** Asked about any other host, while a command with the allowlist runs. Resolves to further rules. */
  learn?(wanted: Host): Promise<Host[]>;
  /** Told of each host that is looked up or connected to, whether or not it is allowed. */
  onRequest?(wanted: Host, isAllowed: boolean): void;
}

/** What one running command was granted, and the hosts that were refused meanwhile. */
export interface Grant {
  usesAllowlist: boolean;
  hosts: Host[];
  refused: Set<string>;
}

/** The network of one site. Its commands share it, so it allows what any of those that are running was granted. */
export class SiteNetwork implements TrafficHandler {
  private readonly gateway: Gateway;
  private readonly grants = new Set<Grant>();
  private network?: Promise<PrivateNetwork>;
  proxyPort?: number;
  private serversAtStart: Target[] = [];

  constructor(
    readonly policy: NetworkPolicy,
    private readonly pool: NetworkPool | undefined,
  ) {
    this.gateway = new Gateway({
      ...policy,
      allows: (target) => this.allows(target),
      onRedirect: (location) => {
        const rule = parseHost(location);
        if (rule && !isLoopback(rule.host) && !this.rules().some((known) => matches(known, rule)))
          policy.allowlist.push(rule);
      },
    });
  }

  privateNetwork(): Promise<PrivateNetwork> {
    this.network ??= (this.pool?.take() ?? Promise.reject(new Error("There is no private network"))).then((network) => {
      network.attach(this);
      return network;
    });
    return this.network;
  }

  /** Offers the gateway as a proxy too: inside the private network, or on the machine's loopback. */
  async openProxy({ onMachine, port }: { onMachine: boolean; port?: number }): Promise<URL> {
    if (!this.pool) this.serversAtStart = await listLoopbackServers();
    this.proxyPort = onMachine ? await this.gateway.listen(port) : await freePort();
    return new URL(`http://127.0.0.1:${this.proxyPort}`);
  }

  grant(usesAllowlist: boolean, hosts: readonly string[] = []): Grant {
    const grant = { usesAllowlist, hosts: parseHosts(hosts), refused: new Set<string>() };
    this.grants.add(grant);
    return grant;
  }

  revoke(grant: Grant): void {
    this.grants.delete(grant);
  }

  /** Opens the allowed servers of the machine's loopback inside the private network. */
  async exposeServers(): Promise<void> {
    const rules = this.rules().filter(({ host }) => isLoopback(host) || host === "*");
    const servers = rules.length > 0 ? await listLoopbackServers() : [];
    const exposed = servers.filter((server) => rules.some((rule) => matches(rule, server)));
    // A server that listens on every address is listed only as localhost.
    for (const { host, port } of rules)
      for (const server of servers)
        if (/^127\./.test(host) && matches({ host: LOCALHOST, port }, server))
          exposed.push({ host, port: server.port });
    if (this.proxyPort) exposed.push({ host: LOCALHOST, port: this.proxyPort });
    await (await this.privateNetwork()).expose(exposed);
  }

  /** With no private network: the ports of the user's own servers. */
  closedPorts(): number[] {
    const isAllowed = (server: Target) => this.rules().some((rule) => matches(rule, server));
    return this.serversAtStart.filter((server) => !isAllowed(server)).map(({ port }) => port);
  }

  /** A connection to the loopback never comes to Forge. But a command that fails to make one says where it tried. */
  async findRefusedHosts(output: string): Promise<string[]> {
    const lines = output.slice(-20_000).match(FAILED_CONNECTION) ?? [];
    const named = parseHosts(
      [...lines.join("\n").matchAll(LOOPBACK_ENDPOINT)].map(([, host, port]) => `${host}:${port}`),
    );
    const servers = named.length > 0 ? await listLoopbackServers() : [];
    return named
      .filter(
        (one) => servers.some(({ port }) => port === one.port) && !this.rules().some((rule) => matches(rule, one)),
      )
      .map(formatHost);
  }

  async lookUp(name: string): Promise<number[] | "loopback" | undefined> {
    const wanted = { host: name };
    const portsOf = () => this.rules().flatMap((rule) => (matches(rule, wanted) ? (rule.port ?? WEB_PORTS) : []));
    const isNamed = this.rules().some((rule) => rule.host !== "*" && matches(rule, wanted));
    if (!isNamed && isLoopbackName(name)) return "loopback";
    // Reverse lookups and service records name no host.
    if (!parseHost(name) || /\*|^_|\.arpa$/.test(name)) return undefined;
    const isAllowed = await Promise.race([this.allows(wanted), sleep(LOOKUP_MS, undefined, { ref: false })]);
    return isAllowed === undefined ? WEB_PORTS : isAllowed ? [...new Set(portsOf())] : undefined;
  }

  connect(socket: Duplex, target: Target): void {
    if (target.host === LOCALHOST && target.port === this.proxyPort) this.gateway.accept(socket);
    else this.gateway.connect(socket, target);
  }

  close(): void {
    this.gateway.close();
    this.network?.then((network) => this.pool?.release(network)).catch(() => {});
  }

  private rules(): Host[] {
    return [...this.grants].flatMap(({ usesAllowlist, hosts }) => [
      ...hosts,
      ...(usesAllowlist ? this.policy.allowlist : []),
    ]);
  }

  /**
   * Installers routinely probe the cloud metadata service, so it must never be learned. Only the config can allow
   * it.
   */
  private async isMetadataService(wanted: Host): Promise<boolean> {
    const { named = [], upstream } = this.policy;
    const chosen = [...named, ...[...this.grants].flatMap(({ hosts }) => hosts)];
    return !chosen.some((rule) => matches(rule, wanted)) && (await upstream.resolveAddresses(wanted)).some(isLinkLocal);
  }

  private async allows(wanted: Host): Promise<boolean> {
    const { policy } = this;
    const isListed = () => wanted.host !== "" && this.rules().some((rule) => matches(rule, wanted));
    if (!isListed() && policy.learn && [...this.grants].some(({ usesAllowlist }) => usesAllowlist))
      policy.allowlist.push(...(await policy.learn(wanted)).filter((rule) => matches(rule, wanted)));
    const isAllowed = isListed() && !(await this.isMetadataService(wanted));
    policy.onRequest?.(wanted, isAllowed);
    const shown = formatHost(WEB_PORTS.includes(wanted.port ?? 0) ? { host: wanted.host } : wanted);
    if (!isAllowed && shown) for (const { refused } of this.grants) if (refused.size < MAX_REFUSALS) refused.add(shown);
    return isAllowed;
  }
}
