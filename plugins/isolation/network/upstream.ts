import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP } from "node:net";
import type { Duplex } from "node:stream";
import type { Environment } from "forge-agent";
import { credentialsInUrls } from "forge-agent/kit";
import type { Dispatcher } from "undici";
import { formatHost, type Host, isLoopback, matches, parseHosts, type Target } from "./hosts.js";

/** Forge's own way to a host that a sandbox may reach. It follows the user's HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export class Upstream {
  private readonly dispatchers = new Map<string, Dispatcher>();

  /** `trusted` returns the certificates for the registries that Forge logs in to. */
  constructor(
    private readonly env: Environment,
    private readonly trusted: () => string,
  ) {}

  /**
   * The addresses that Forge would connect to. Empty for a name that goes through a proxy, which resolves it
   * instead.
   */
  async resolveAddresses({ host, port = 443 }: Host): Promise<string[]> {
    if (isIP(host)) return [host];
    if (this.proxyFor({ host, port }, port !== 80)) return [];
    return (await lookup(host, { all: true }).catch(() => [])).map(({ address }) => address);
  }

  async dial(target: Target): Promise<Duplex> {
    const proxy = this.proxyFor(target, target.port !== 80);
    if (!proxy) {
      const socket = connect({ ...target, allowHalfOpen: true, autoSelectFamily: true, noDelay: true });
      await once(socket, "connect");
      return socket;
    }
    const { Client } = await import("undici");
    const [login] = credentialsInUrls([proxy]);
    const path = formatHost(target);
    const headers = { host: path, ...(login && { "proxy-authorization": login.headers.authorization }) };
    const client = new Client(new URL(proxy).origin);
    const { statusCode, socket } = await client.connect({ path, headers }).finally(() => client.close());
    if (statusCode === 200) return socket;
    socket.on("error", () => {}).destroy();
    throw new Error(`the proxy answered ${statusCode}`);
  }

  async request(
    target: Target,
    url: URL,
    options: Pick<Dispatcher.RequestOptions, "method" | "headers" | "body" | "signal">,
  ): Promise<Dispatcher.ResponseData> {
    const { Agent, ProxyAgent } = await import("undici");
    const uri = this.proxyFor(target, url.protocol === "https:");
    const tls = { ca: this.trusted() };
    const noTimeouts = { headersTimeout: 0, bodyTimeout: 0 };
    const key = `${uri} ${tls.ca.length}`;
    const dispatcher =
      this.dispatchers.get(key) ??
      (uri
        ? new ProxyAgent({ ...noTimeouts, uri, requestTls: tls, proxyTunnel: false })
        : new Agent({ ...noTimeouts, connect: tls }));
    this.dispatchers.set(key, dispatcher);
    return dispatcher.request({ ...options, origin: url.origin, path: url.pathname + url.search });
  }

  close(): Promise<unknown> {
    return Promise.allSettled([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  private proxyFor(target: Target, isSecure: boolean): string | undefined {
    const read = (name: string) => (this.env[name] || this.env[name.toUpperCase()] || "").trim();
    const names = read("no_proxy")
      .split(/[\s,]+/)
      .map((name) => name.replace(/^\*?\./, ""));
    const direct = parseHosts(names.flatMap((name) => (name ? [name, `*.${name}`] : [])));
    const proxy = read(isSecure ? "https_proxy" : "http_proxy");
    if (!proxy || isLoopback(target.host) || direct.some((rule) => matches(rule, target))) return undefined;
    return proxy.includes("://") ? proxy : `http://${proxy}`;
  }
}
