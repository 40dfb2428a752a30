import { statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseJson } from "#kernel";
import { readTextOrEmpty } from "#kit";
import { formatHost, type Host, isLoopback, matches, parseHosts } from "./hosts.js";

const CACHE_TTL_MS = 30 * 86_400_000;

/** A package manager's `probe`. */
export interface Probe {
  /** Changes with the settings. */
  key: string;
  /** Returns where it tried to connect. Unless `isReal`, every connection is refused. */
  run(isReal: boolean): Promise<{ hosts: Host[]; succeeded: boolean }>;
}

/**
 * Forge ships no list of registries. When a command asks for a host that no setting names, each package manager is
 * asked for a package, with the network cut, which shows its index. Only after a command has used that index does the
 * package manager really fetch one, which shows where the index keeps its files.
 */
export class DefaultRegistries {
  private readonly probed = new Map<string, Promise<Host[]>>();
  private readonly contacted = new Set<string>();

  /** `folder` keeps the answers for all repositories. */
  constructor(private readonly folder: string) {}

  noteContact({ host }: Host): void {
    this.contacted.add(host);
  }

  async find(wanted: Host, probes: readonly Probe[]): Promise<Host[]> {
    if (isLoopback(wanted.host)) return [];
    const isWanted = (hosts: Host[]) => hosts.some((rule) => matches(rule, wanted));
    const inUse: Probe[] = [];
    for (const probe of probes) {
      const indexes = await this.probeHosts(probe, false);
      if (isWanted(indexes)) return indexes;
      if (indexes.some(({ host }) => this.contacted.has(host))) inUse.push(probe);
    }
    return (await Promise.all(inUse.map((probe) => this.probeHosts(probe, true)))).flat();
  }

  private probeHosts(probe: Probe, isReal: boolean): Promise<Host[]> {
    const file = join(this.folder, `${probe.key}-${isReal ? "files" : "index"}.json`);
    const hosts = this.probed.get(file) ?? this.readOrProbe(file, probe, isReal).catch(() => []);
    this.probed.set(file, hosts);
    return hosts;
  }

  private async readOrProbe(file: string, probe: Probe, isReal: boolean): Promise<Host[]> {
    const isFresh = (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() - CACHE_TTL_MS;
    const stored = isFresh ? parseJson(readTextOrEmpty(file)) : undefined;
    if (Array.isArray(stored)) return parseHosts(stored.map(String));
    const { hosts, succeeded } = await probe.run(isReal);
    if (hosts.length > 0 && (succeeded || !isReal)) {
      await mkdir(this.folder, { recursive: true });
      await writeFile(file, JSON.stringify(hosts.map(formatHost)));
    }
    return hosts;
  }
}
