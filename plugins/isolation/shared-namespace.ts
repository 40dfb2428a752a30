import type { RunOptions } from "forge-agent";

interface Shared<Handle> {
  handle: Promise<Handle>;
  holders: Set<AbortSignal>;
  closing: AbortController;
}

/**
 * The process table that the commands of one site share, so that one can stop the server that another started.
 * A site's is opened by its first lingering command, and closed with its last.
 */
export class SharedNamespaces<Handle> {
  private readonly bySite = new Map<string | undefined, Shared<Handle>>();

  /** Undefined if the command doesn't linger. */
  async join(
    { env, lingerUntil }: RunOptions,
    open: (closed: AbortSignal) => Promise<Handle>,
  ): Promise<Handle | undefined> {
    const site = env?.FORGE_RUN_ID;
    if (lingerUntil?.aborted !== false) return undefined;
    const shared = this.bySite.get(site) ?? this.openFor(site, open);
    if (!shared.holders.has(lingerUntil)) {
      shared.holders.add(lingerUntil);
      lingerUntil.addEventListener("abort", () => {
        shared.holders.delete(lingerUntil);
        if (shared.holders.size > 0) return;
        this.bySite.delete(site);
        shared.closing.abort();
      });
    }
    return shared.handle;
  }

  private openFor(site: string | undefined, open: (closed: AbortSignal) => Promise<Handle>): Shared<Handle> {
    const closing = new AbortController();
    const shared = { handle: open(closing.signal), holders: new Set<AbortSignal>(), closing };
    this.bySite.set(site, shared);
    return shared;
  }
}
