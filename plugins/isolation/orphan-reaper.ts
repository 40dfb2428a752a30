import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { RunOptions } from "forge-agent";

/** Waits until its input closes, as it does when Forge ends in any way. It goes round again for children forked meanwhile. */
const SWEEP = `read _
for round in 1 2 3; do
  found=$(grep -lsF "$0" /proc/[0-9]*/environ)
  [ "$found" ] || break
  for file in $found; do pid=\${file#/proc/}; kill -KILL "\${pid%/*}"; done
done`;

interface Sweep {
  mark: string;
  run(): Promise<unknown>;
}

/**
 * With no sandbox, a daemon leaves its command's process group and outlives it. It keeps its variables, so Linux can
 * find it by one. Orphans end once no site is open, and not with their own site: another may be using a build daemon.
 */
export class OrphanReaper {
  private readonly open = new Set<AbortSignal>();
  private sweep?: Sweep;
  private swept: Promise<unknown> = Promise.resolve();

  marked(options: RunOptions): RunOptions {
    // A command's signal aborts when its site closes, at the latest.
    const { signal, env } = options;
    if (!env || signal?.aborted !== false) return options;
    this.sweep ??= prepareSweep();
    if (!this.open.has(signal))
      signal.addEventListener("abort", () => this.open.delete(signal) && this.open.size === 0 && this.end());
    this.open.add(signal);
    return { ...options, env: { ...env, FORGE_STRAY_MARK: this.sweep.mark } };
  }

  end(): Promise<unknown> {
    this.swept = Promise.all([this.swept, this.sweep?.run()]).then(() => {});
    this.sweep = undefined;
    return this.swept;
  }
}

function prepareSweep(): Sweep {
  const mark = randomUUID();
  const sweeper = spawn("/bin/sh", ["-c", SWEEP, `FORGE_STRAY_MARK=${mark}`], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = once(sweeper, "exit").catch(() => {});
  return {
    mark,
    run() {
      sweeper.stdin.destroy();
      return ended;
    },
  };
}
