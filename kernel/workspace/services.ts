import { setTimeout as sleep } from "node:timers/promises";
import type { Site } from "../contracts/site.js";
import { Unavailable } from "../errors.js";
import type { Host } from "../host/host.js";
import { withStopwatch } from "../process/deadline.js";
import { clip } from "../process/output.js";
import { runProcess } from "../process/run.js";

/** Runs `work` between `project.services.up` and `down`. */
export async function withServices<T>(host: Host, site: Site, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const { up, ready, down, ready_seconds, isolated } = host.config.project.services;
  const run = (command: string, until: AbortSignal, seconds: number) => {
    const options = { signal: until, seconds, lingerUntil: site.closed };
    // Outside the sandbox, only the user's own files may be run: never a worker's.
    return isolated
      ? site.run(command, options)
      : runProcess(command, {
          ...options,
          cwd: host.project.home,
          env: { ...(process.env as Record<string, string>), ...site.outsideEnv },
        });
  };
  const refuse = (key: string, output: string) =>
    new Unavailable(
      `project.services.${key} did not succeed, so the services are not ready. Check that command. ${clip(output.trim(), 1000)}`,
    );
  const start = async () => {
    const started = up ? await run(up, signal, host.secondsFor("test")) : undefined;
    if (started && started.exitCode !== 0) throw refuse("up", started.output);
    if (ready)
      await withStopwatch(async (spent) => {
        for (; ; await sleep(200)) {
          const { exitCode, output } = await run(ready, signal, ready_seconds);
          if (exitCode === 0) return;
          if (spent() > ready_seconds) throw refuse("ready", output);
        }
      });
  };
  try {
    await (isolated ? start() : site.reachServers(start));
    return await work();
  } finally {
    // Also after Ctrl-C.
    if (down) await run(down, new AbortController().signal, 60);
  }
}
