import { type Forge, type SitePlan, type Tree, Unavailable } from "forge-agent";
import { createQueue, digest } from "#kernel";
import { formatHost, type Host, isLoopback, parseHosts } from "./hosts.js";
import { isLoopbackName } from "./listeners.js";

/** The purpose of the worktree in which the base is set up. Only files that a person committed or approved run there. */
export const BASE_PURPOSE = "base";

const MAX_KEYS = 50;

/** `keys` identify the manifests that were set up. */
type Learned = { keys: string[]; hosts: string[] };

/** The hosts that the base's set-up contacts. It runs with the whole network, once for each set of manifests. */
export class BaseHosts {
  private last?: { tree: string; key: string };
  private readonly tried = new Set<string>();
  private readonly oneAtATime = createQueue(1);

  /** `withProxyPort` serialises the use of the proxy's port, if only one site at a time can have it. */
  constructor(
    private readonly forge: Forge,
    private readonly isolation: string,
    private readonly withProxyPort: (work: () => Promise<void>) => Promise<void>,
  ) {}

  /** Sets the base up first, unless that was done for these manifests. */
  async get({ base, purpose, signal }: SitePlan): Promise<Host[]> {
    const key = base && purpose ? this.manifestKey(base.tree) : undefined;
    if (base && key && !this.read().keys.includes(key))
      await this.oneAtATime(async () => {
        if (!this.tried.has(key)) await this.withProxyPort(() => this.setUp(base, key, signal));
        this.tried.add(key);
      });
    return parseHosts(this.read().hosts);
  }

  /** A server on the loopback is never learnt. It is allowed only where settings or the config name it. */
  add(host: Host): void {
    if (isLoopback(host.host) || isLoopbackName(host.host)) return;
    const record = this.read();
    if (!record.hosts.includes(formatHost(host))) this.write({ ...record, hosts: [...record.hosts, formatHost(host)] });
  }

  /** A set-up that fails here fails again in the site that asked, which reports it. */
  private async setUp(
    { commit, tree }: NonNullable<SitePlan["base"]>,
    key: string,
    signal: AbortSignal,
  ): Promise<void> {
    const request = {
      purpose: BASE_PURPOSE,
      commit,
      tree: tree.id,
      ready: true,
      services: false,
      isolation: this.isolation,
      signal,
    };
    const succeeded = await this.forge
      .withSite(request, async ({ isSetUp }) => isSetUp)
      .catch((error: unknown) => (error instanceof Unavailable ? false : Promise.reject(error)));
    const record = this.read();
    if (succeeded) this.write({ ...record, keys: [...record.keys, key].slice(-MAX_KEYS) });
  }

  private manifestKey(tree: Tree): string {
    if (this.last?.tree === tree.id) return this.last.key;
    const { commands, parts } = this.forge.config.project;
    const setups = [commands, ...parts.map((part) => part.commands)].map(({ setup }) => setup).join("\n");
    const isInput = (path: string) => ["runner", "lock"].includes(this.forge.roleOf(path)) || setups.includes(path);
    const key = digest([this.isolation, setups, tree.paths.filter(isInput).map((path) => [path, tree.blobId(path)])]);
    this.last = { tree: tree.id, key };
    return key;
  }

  private read = (): Learned => this.forge.cache.table<Learned>("hosts").get(BASE_PURPOSE) ?? { keys: [], hosts: [] };
  private write = (record: Learned) => this.forge.cache.table<Learned>("hosts").putSync(BASE_PURPOSE, record);
}
