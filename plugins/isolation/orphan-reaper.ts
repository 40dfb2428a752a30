import { randomUUID } from "node:crypto";
import type { RunOptions } from "forge-agent";
import { startWatchdog, type Watchdog } from "#kernel";

const MARK_VARIABLE = "FORGE_STRAY_MARK";

/** Kills every process whose environment contains $1. It repeats, to catch children that were forked meanwhile. */
const KILL_MARKED = `for round in 1 2 3; do
  found=$(grep -lsF "$1" /proc/[0-9]*/environ)
  [ "$found" ] || break
  for file in $found; do pid=\${file#/proc/}; kill -KILL "\${pid%/*}"; done
done`;

/**
 * Without a sandbox, a daemon can leave its command's process group and outlive it. It keeps its environment, so on Linux
 * a marker variable finds it. Orphans are killed only when no site is open, because sites may share a build daemon.
 */
export class OrphanReaper {
  private readonly openSites = new Set<AbortSignal>();
  private current?: { mark: string; watchdog: Watchdog };
  private reaped: Promise<unknown> = Promise.resolve();

  /** Adds the marker to a command's environment. */
  mark(options: RunOptions): RunOptions {
    // A command's signal aborts when its site closes, at the latest.
    const { signal, env } = options;
    if (!env || !signal || signal.aborted) return options;
    if (!this.current) {
      const mark = randomUUID();
      this.current = { mark, watchdog: startWatchdog(KILL_MARKED, [`${MARK_VARIABLE}=${mark}`]) };
    }
    this.track(signal);
    return { ...options, env: { ...env, [MARK_VARIABLE]: this.current.mark } };
  }

  reap(): Promise<unknown> {
    this.reaped = Promise.all([this.reaped, this.current?.watchdog.trigger()]).then(() => {});
    this.current = undefined;
    return this.reaped;
  }

  private track(signal: AbortSignal): void {
    if (this.openSites.has(signal)) return;
    this.openSites.add(signal);
    signal.addEventListener("abort", () => {
      this.openSites.delete(signal);
      if (this.openSites.size === 0) void this.reap();
    });
  }
}
