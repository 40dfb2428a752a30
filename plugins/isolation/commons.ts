import type { RunOptions } from "forge-agent";

interface Common<Handle> {
  handle: Promise<Handle>;
  holders: Set<AbortSignal>;
  closing: AbortController;
}

/**
 * The process table and the private loopback that the commands of one site share, so that one can reach or stop the
 * server that another started. A site's are opened by its first lingering command, and closed with its last.
 */
export class Commons<Handle> {
  private readonly bySite = new Map<string | undefined, Common<Handle>>();

  constructor(private readonly open: (closed: AbortSignal) => Promise<Handle>) {}

  /** Nothing where the command doesn't linger, and nothing else in its site does. */
  async of({ env, lingerUntil }: RunOptions): Promise<Handle | undefined> {
    const site = env?.FORGE_RUN_ID;
    if (lingerUntil?.aborted !== false) return this.bySite.get(site)?.handle;
    const common = this.bySite.get(site) ?? this.openFor(site);
    if (!common.holders.has(lingerUntil)) {
      common.holders.add(lingerUntil);
      lingerUntil.addEventListener("abort", () => {
        common.holders.delete(lingerUntil);
        if (common.holders.size > 0) return;
        this.bySite.delete(site);
        common.closing.abort();
      });
    }
    return common.handle;
  }

  private openFor(site: string | undefined): Common<Handle> {
    const closing = new AbortController();
    const common = { handle: this.open(closing.signal), holders: new Set<AbortSignal>(), closing };
    this.bySite.set(site, common);
    return common;
  }
}
