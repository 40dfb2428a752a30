import { spawn } from "node:child_process";
import { freePort } from "forge-agent";
import { startForge, tempFolder, until } from "./project.ts";
import { tinyProject } from "./tiny.ts";

/** A real Temporal server on loopback, and projects and worker machines that use it. */
export async function startTemporal() {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const server = spawn("temporal", ["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", `${port}`], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  let said = "";
  server.stdout.on("data", (text) => {
    said += text;
  });
  await until(() => said.includes(`:${port}`), "Temporal");
  return {
    stop: () => server.kill("SIGKILL"),
    project({ config, ...options }) {
      const project = tinyProject({
        ...options,
        config: { ...config, executor: { temporal: { address, heartbeat_seconds: 8 } } },
      });
      const origin = tempFolder();
      project.git("init", "-q", "--bare", origin);
      project.git("remote", "add", "origin", origin);
      return project;
    },
    async machine() {
      const started = startForge(["worker", "--temporal", address, "--toolchains", "custom"], {
        cwd: tempFolder(),
        env: { XDG_CACHE_HOME: tempFolder() },
      });
      await until(() => started.seen.stdout.includes("Taking attempts") || started.child.exitCode !== null, "a worker");
      return started;
    },
  };
}
