import { setTimeout as sleep } from "node:timers/promises";
import { clip, type Environment, type Forge, runProcess, type Site, Unavailable } from "forge-agent";
import { withStopwatch } from "#kernel";

const POLL_MS = 200;
const DOWN_SECONDS = 60;

/** Runs `work` between `project.services.up` and `down`. Throws `Unavailable` if the services don't start. */
export async function withServices<T>(
  forge: Pick<Forge, "config" | "home" | "secondsFor">,
  site: Site,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const { up, ready, down, ready_seconds, isolated } = forge.config.project.services;

  const run = (command: string, until: AbortSignal, seconds: number) => {
    const options = { signal: until, seconds, lingerUntil: site.closed };
    if (isolated) return site.run(command, options);
    // Outside the sandbox, it starts in the user's checkout, so that it never runs a worker's files.
    const env = { ...(process.env as Environment), ...site.outsideEnv };
    return runProcess(command, { ...options, cwd: forge.home, env });
  };

  const waitUntilReady = (command: string) =>
    withStopwatch(async (spent) => {
      for (;;) {
        const { exitCode, output } = await run(command, signal, ready_seconds);
        if (exitCode === 0) return;
        if (spent() > ready_seconds) throw notReady("ready", output);
        await sleep(POLL_MS);
      }
    });

  const start = async () => {
    if (up) {
      const { exitCode, output } = await run(up, signal, forge.secondsFor("test"));
      if (exitCode !== 0) throw notReady("up", output);
    }
    if (ready) await waitUntilReady(ready);
  };

  try {
    await (isolated ? start() : site.reachServers(start));
    return await work();
  } finally {
    // With a signal of its own, so that it also runs after Ctrl-C.
    if (down) await run(down, new AbortController().signal, DOWN_SECONDS);
  }
}

const notReady = (key: string, output: string) =>
  new Unavailable(
    `project.services.${key} did not succeed, so the services are not ready. Check that command. ${clip(output.trim(), 1000)}`,
  );
