import { BlockList, isIP } from "node:net";

/** A place to connect to. As a rule of the allowlist, `host` may be `*` or start with `*.`, and no port means any. */
export interface Host {
  host: string;
  port?: number;
}
export type Target = Required<Host>;

const DEFAULT_PORTS: Record<string, number> = {
  "http:": 80,
  "https:": 443,
  "postgres:": 5432,
  "postgresql:": 5432,
  "mysql:": 3306,
  "redis:": 6379,
  "mongodb:": 27017,
  "amqp:": 5672,
};

export const LOCALHOST = "localhost";

export function normalizeHost(host: string): string {
  const bare = host.toLowerCase().replace(/^\[|\]$|\.$/g, "");
  return ["127.0.0.1", "::1", "0.0.0.0", "::"].includes(bare) ? LOCALHOST : bare;
}

export const isLoopback = (host: string): boolean =>
  host === LOCALHOST || (isIP(host) === 4 && host.startsWith("127."));

const LINK_LOCAL = new BlockList();
LINK_LOCAL.addSubnet("169.254.0.0", 16);
LINK_LOCAL.addSubnet("fe80::", 10, "ipv6");
LINK_LOCAL.addSubnet("fd00:ec2::", 32, "ipv6");

/** At such an address, a cloud gives the machine's own credentials to whoever asks. */
export const isLinkLocal = (address: string): boolean =>
  isIP(address) !== 0 && LINK_LOCAL.check(address, isIP(address) === 6 ? "ipv6" : "ipv4");

/** Parses `host`, `host:port` or a URL. Undefined for anything else. */
export function parseHost(text: string): Host | undefined {
  const url = text.includes("://") ? text : `none://${text}`;
  if (!URL.canParse(url)) return undefined;
  const { hostname, port, protocol } = new URL(url);
  const host = normalizeHost(hostname);
  if (!/^(\*|(\*\.)?[\w.:-]{1,253})$/.test(host)) return undefined;
  return { host, port: Number(port) || DEFAULT_PORTS[protocol] };
}

export const parseHosts = (texts: readonly string[]): Host[] => texts.flatMap((text) => parseHost(text) ?? []);

export function formatHost({ host, port }: Host): string {
  const name = isIP(host) === 6 ? `[${host}]` : host;
  return port ? `${name}:${port}` : name;
}

/** A `wanted` with no port is a name that is looked up: a rule for any of its ports matches. */
export function matches(rule: Host, wanted: Host): boolean {
  const isNamed = rule.host.startsWith("*") ? wanted.host.endsWith(rule.host.slice(1)) : rule.host === wanted.host;
  return isNamed && (!rule.port || !wanted.port || rule.port === wanted.port);
}
