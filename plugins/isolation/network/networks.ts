import { randomUUID } from "node:crypto";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import type { Environment, RunOptions, SitePlan } from "forge-agent";
import { createQueue, digest } from "#kernel";
import { freePort } from "#shared";
import type { Packages } from "../packages.js";
import { tryRealPath } from "../paths.js";

import type { Probing, SandboxContext } from "../sandbox-context.js";
import { hasProxyLogin } from "../variables.js";
import { BASE_PURPOSE, BaseHosts } from "./base-hosts.js";
import { type Authority, createAuthority, readTrustedCertificates } from "./certificates.js";
import { DefaultRegistries, type Probe } from "./default-registries.js";
import { type Host, isLoopback, parseHosts } from "./hosts.js";
import { NetworkPool } from "./private-network.js";
import { findConfiguredServices, UnsandboxedServices } from "./services.js";
import { type NetworkPolicy, SiteNetwork } from "./site-network.js";
import { Upstream } from "./upstream.js";

const PROBE_SECONDS = 120;
const PROBE_ID = "forge-probe-";
const EVERY_HOST = { host: "*" };

export interface OpenNetwork {
  network: SiteNetwork;
  /** The proxy that commands should use: Forge's, the user's own, or none. */
  proxy: URL | "users" | undefined;
  /** Whether they should use it for the loopback too. */
  forLoopback: boolean;
  reachServers(start: () => Promise<void>): Promise<void>;
}

/** Works out what each site may reach, and gives it a network. */
export class Networks {
  readonly pool?: NetworkPool;
  readonly upstream: Upstream;
  private readonly baseHosts: BaseHosts;
  private readonly defaults: DefaultRegistries;
  private readonly services: UnsandboxedServices;
  private readonly certificateFiles = new Set<string>();
  private trusted?: string;
  private authority?: Promise<Authority>;
  /** On a shared loopback, the one port for a proxy that allows every host. It is closed to all other sites. */
  private reservedPort?: Promise<number>;
  private readonly onReservedPort = createQueue(1);

  constructor(private readonly sandboxed: SandboxContext) {
    const { forge, backend } = sandboxed;
    const { startRelay } = backend;
    this.pool = startRelay && new NetworkPool(startRelay);
    this.upstream = new Upstream(forge.env, () => this.trustedCertificates());
    this.baseHosts = new BaseHosts(forge, backend.name, (work) => this.withReservedPort(work));
    this.defaults = new DefaultRegistries(join(dirname(forge.cache.folder), "registries"));
    this.services = new UnsandboxedServices(forge);
  }

  async open(plan: SitePlan, packages: Packages, named: Environment, probing?: Probing): Promise<OpenNetwork> {
    const { credentials } = packages;
    const isOnline = plan.sandbox.network === true;
    const isLearning = probing !== undefined || plan.purpose === BASE_PURPOSE;
    const policy = isOnline ? { allowlist: [] } : await this.policyFor(plan, packages, named, probing);
    const authority = await this.loadAuthority(packages);
    const network = new SiteNetwork(
      {
        ...policy,
        named: parseHosts(this.sandboxed.forge.config.project.sandbox.hosts),
        upstream: this.upstream,
        credentials,
        authority,
      },
      this.pool,
    );
    if (plan.closed.aborted) network.close();
    plan.closed.addEventListener("abort", () => network.close());
    const reachServers = async (start: () => Promise<void>) =>
      void network.policy.allowlist.push(...(await this.services.startedBy(start, plan)));

    const onMachine = isOnline || !this.pool;
    // Transparent proxying works only for names, and only on the ports in the allowlist.
    const isByAddress = policy.allowlist.some(({ host }) => isIP(host) && !isLoopback(host));
    const needsProxy = isOnline
      ? credentials.length > 0 || hasProxyLogin(plan.env)
      : onMachine || isLearning || isByAddress || !(await network.privateNetwork()).hasDns;
    const port = isLearning && !this.pool ? await this.reserved() : undefined;
    const defaultProxy = isOnline ? "users" : undefined;
    const proxy = needsProxy ? await network.openProxy({ onMachine, port }) : defaultProxy;
    const forLoopback = onMachine && parseHosts(credentials.map(({ url }) => url)).some(({ host }) => isLoopback(host));
    return { network, proxy, forLoopback, reachServers };
  }

  /** A toolchain whose tests fetch their own dependencies must contact their registries in the base's set-up. */
  variablesFor = ({ purpose }: SitePlan): Environment =>
    purpose === BASE_PURPOSE ? { FORGE_LEARNING_HOSTS: "1" } : {};

  isProbe = ({ env }: RunOptions): boolean => env?.FORGE_RUN_ID?.startsWith(PROBE_ID) ?? false;

  /** In a private network, the relay answers for every name but the machine's own. */
  get resolverFiles(): Record<string, string> {
    const files = {
      "/etc/resolv.conf": "nameserver 127.0.0.1\n",
      "/etc/hosts": `127.0.0.1 localhost ${hostname()}\n::1 localhost\n`,
    };
    return Object.fromEntries(
      Object.entries(files).map(([path, text]) => [path, this.sandboxed.writeScratchFile(text)]),
    );
  }

  async closedPorts(network: SiteNetwork): Promise<number[]> {
    if (this.pool) return [];
    const reserved = await this.reserved();
    return network.proxyPort === reserved ? network.closedPorts() : [reserved, ...network.closedPorts()];
  }

  /** The certificates for a site to trust, if Forge answers for a registry over HTTPS. */
  async bundleCertificates(packages: Packages, named: string[]): Promise<string | undefined> {
    if (named.some((file) => !this.certificateFiles.has(file))) this.trusted = undefined;
    for (const file of named) this.certificateFiles.add(file);
    const authority = await this.loadAuthority(packages);
    return authority && `${authority.certificate}\n${this.trustedCertificates()}`;
  }

  async close(): Promise<void> {
    await Promise.all([this.pool?.close(), this.upstream.close()]);
  }

  private async policyFor(
    plan: SitePlan,
    packages: Packages,
    named: Environment,
    probing?: Probing,
  ): Promise<Pick<NetworkPolicy, "allowlist" | "learn" | "onRequest">> {
    const { forge } = this.sandboxed;
    // A lookup has no port. The connection that follows it has one.
    if (probing)
      return {
        allowlist: probing.allowsAll ? [EVERY_HOST] : [],
        onRequest: (wanted) => (wanted.port || !probing.allowsAll) && probing.onRequest(wanted),
      };
    if (plan.purpose === BASE_PURPOSE)
      return {
        allowlist: [EVERY_HOST],
        onRequest: (wanted, isAllowed) => isAllowed && wanted.port && this.baseHosts.add(wanted),
      };
    return {
      allowlist: [
        ...parseHosts(forge.config.project.sandbox.hosts),
        ...packages.registries,
        ...findConfiguredServices(forge, named),
        ...(await this.baseHosts.get(plan)),
      ],
      learn: (wanted) => this.defaults.find(wanted, this.createProbes(plan, packages)),
      onRequest: (wanted, isAllowed) => isAllowed && this.defaults.noteContact(wanted),
    };
  }

  private createProbes(plan: SitePlan, { managers }: Packages): Probe[] {
    return managers.flatMap(({ toolchain, settings }) => {
      const { probe, registries } = settings;
      if (!probe) return [];
      const run: Probe["run"] = (allowsAll) =>
        this.withReservedPort(() =>
          this.sandboxed.withScratch(async (folder) => {
            const hosts: Host[] = [];
            const closing = new AbortController();
            const root = tryRealPath(folder) ?? folder;
            const own: SitePlan = {
              ...plan,
              root,
              temp: root,
              env: { ...plan.env, TMPDIR: root, FORGE_RUN_ID: PROBE_ID + randomUUID() },
              sandbox: { writable: [root], readable: plan.sandbox.readable, hidden: [], network: "allowlist" },
              purpose: "probe",
              toolchains: [toolchain],
              closed: closing.signal,
            };
            try {
              const { env, sandbox } = await this.sandboxed.prepare(own, {
                allowsAll,
                onRequest: (host) => hosts.push(host),
              });
              const { exitCode } = await this.sandboxed.run(probe, { cwd: root, env, seconds: PROBE_SECONDS }, sandbox);
              return { hosts, succeeded: exitCode === 0 };
            } finally {
              closing.abort();
            }
          }),
        );
      return { key: `${toolchain.name}-${digest([this.sandboxed.name, probe, registries])}`, run };
    });
  }

  private reserved(): Promise<number> {
    this.reservedPort ??= freePort();
    return this.reservedPort;
  }

  private withReservedPort<T>(work: () => Promise<T>): Promise<T> {
    return this.pool ? work() : this.onReservedPort(work);
  }

  private loadAuthority({ credentials }: Packages): Promise<Authority> | undefined {
    if (!credentials.some(({ url }) => url.startsWith("https:"))) return undefined;
    this.authority ??= createAuthority();
    return this.authority;
  }

  private trustedCertificates(): string {
    this.trusted ??= readTrustedCertificates(this.sandboxed.forge.env, this.certificateFiles);
    return this.trusted;
  }
}
