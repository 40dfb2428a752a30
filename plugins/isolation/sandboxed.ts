import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Command,
  type Forge,
  type Isolation,
  type PreparedSite,
  type ProcessResult,
  type RunOptions,
  runProcess,
  type Sandbox,
  type SitePlan,
} from "forge-agent";
import { digest, makeScratch } from "#kernel";
import type { Backend } from "./backend.js";
import { refusalMessage } from "./network/gateway.js";
import { Networks } from "./network/networks.js";
import { SiteNetwork } from "./network/site-network.js";
import { PackageReader } from "./packages.js";
import { type OpenSite, prepareSite } from "./prepare.js";
import type { Probing } from "./sandbox-context.js";
import { TrustedBases } from "./trusted-base.js";

/** Tells the user something once. `epic` is the one that it concerns. */
export type Notify = (notice: string, epic?: string) => void;

/** All that bubblewrap, Seatbelt and Docker have in common: what a site's commands get in place of the user's own things. */
export class Sandboxed implements Isolation {
  readonly name: string;
  readonly networks: Networks;
  readonly packages: PackageReader;
  private readonly trustedBases: TrustedBases;
  private readonly sites = new Map<string | undefined, OpenSite>();

  static async open(forge: Forge, backend: Backend, notify: Notify): Promise<Sandboxed> {
    const sandboxed = new Sandboxed(forge, backend, notify, await makeScratch(forge.cache.folder));
    forge.onClose(async () => {
      await sandboxed.networks.close();
      await removeFolder(sandboxed.scratch);
    });
    return sandboxed;
  }

  private constructor(
    readonly forge: Forge,
    readonly backend: Backend,
    readonly notify: Notify,
    /** Lasts as long as the process. No command can write it. */
    private readonly scratch: string,
  ) {
    this.name = backend.name;
    this.trustedBases = new TrustedBases(forge);
    this.networks = new Networks(this);
    this.packages = new PackageReader(forge, notify);
  }

  prepare = async (plan: SitePlan, probing?: Probing): Promise<PreparedSite> => {
    // A probe's plan is made from one that has been through here.
    const base = plan.base && !probing ? await this.trustedBases.get(plan.base) : plan.base;
    const site = await prepareSite(this, { ...plan, base }, probing);
    const id = plan.env.FORGE_RUN_ID;
    this.sites.set(id, site);
    plan.closed.addEventListener("abort", () => this.sites.delete(id));
    return site.prepared;
  };

  run = async (command: Command, options: RunOptions, sandbox: Sandbox): Promise<ProcessResult> => {
    const site = this.sites.get(options.env?.FORGE_RUN_ID);
    if (site && sandbox.cleanCaches)
      return this.withScratch((folder) => {
        const env = site.cleanHome(folder, options.env ?? {});
        return this.runIn(site, command, { ...options, env }, { ...sandbox, writable: [...sandbox.writable, folder] });
      });
    if (site) return this.runIn(site, command, options, sandbox);
    const network = new SiteNetwork(
      { upstream: this.networks.upstream, allowlist: [], credentials: [] },
      this.networks.pool,
    );
    return this.runIn({ network, replaced: {} }, command, options, sandbox).finally(() => network.close());
  };

  /** A file with this text, which commands can be given to read. */
  writeScratchFile(text: string, name = "file"): string {
    const folder = join(this.scratch, digest(text));
    if (mkdirSync(folder, { recursive: true })) {
      writeFileSync(join(folder, name), text);
      // Whatever the umask, a container's user must be able to read it.
      chmodSync(join(folder, name), 0o644);
    }
    return join(folder, name);
  }

  async withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = await makeScratch(this.forge.cache.folder);
    return work(folder).finally(() => removeFolder(folder));
  }

  private async runIn(
    { network, replaced }: Pick<OpenSite, "network" | "replaced">,
    command: Command,
    options: RunOptions,
    sandbox: Sandbox,
  ): Promise<ProcessResult> {
    const online = sandbox.network === true;
    const isPrivate = !online && this.networks.pool !== undefined;
    const grant = network.grant(sandbox.network !== false, online ? ["*"] : sandbox.hosts);
    try {
      if (isPrivate) await network.exposeServers();
      const result = await this.backend.run(command, options, {
        ...sandbox,
        replaced: { ...replaced, ...(isPrivate && this.networks.resolverFiles) },
        online,
        relay: async () => (await network.privateNetwork()).id,
        closedPorts: online ? [] : await this.networks.closedPorts(network),
      });
      const failedAt = online || result.exitCode === 0 ? [] : await network.findRefusedHosts(result.output);
      return this.withRefusals(result, [...new Set([...grant.refused, ...failedAt])], options, sandbox);
    } finally {
      const { lingerUntil } = options;
      if (lingerUntil?.aborted === false) lingerUntil.addEventListener("abort", () => network.revoke(grant));
      else network.revoke(grant);
    }
  }

  /** The agent reads of a refusal in the command's output, and the user in the run's. */
  private withRefusals(
    result: ProcessResult,
    hosts: string[],
    options: RunOptions,
    { network }: Sandbox,
  ): ProcessResult {
    if (hosts.length === 0) return result;
    const advice = network === false ? " That needs project.sandbox.network: allowlist." : "";
    const notices = hosts.map((host) => refusalMessage(host) + advice);
    if (!this.networks.isProbe(options)) for (const notice of notices) this.notify(notice, options.env?.FORGE_EPIC);
    const note = `\n${notices.map((notice) => `forge: ${notice}\n`).join("")}`;
    options.onOutput?.(note, "stderr");
    return { ...result, stderr: result.stderr + note, output: result.output + note };
  }
}

/** Go makes the folders of its modules read-only. */
async function removeFolder(folder: string): Promise<void> {
  await runProcess(["sh", "-c", 'rm -rf "$0" || { chmod -R u+rwX "$0"; rm -rf "$0"; }', folder]);
}
