import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Docker from "dockerode";
import { afterAll } from "vitest";
import { testWith, until } from "./project.ts";

/** It holds no programs: they come from the machine's /usr, which `project.sandbox.read` mounts. */
export const BARE_IMAGE = "forge-test-bare";
export const HOST_PROGRAMS = ["/usr", "/etc/alternatives"];

const NO_FIREWALL = ["--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false"];

/**
 * An engine of the test file's own, on its own socket, started by the first test that is made with `test`.
 * With `bridge`, it has a network namespace to itself, where it can publish ports: `enter` runs a command there.
 */
export function ownEngine({ bridge = false, needs = [] } = {}) {
  const withEngine = testWith("root", "dockerd", ...(bridge ? ["unshare", "nsenter", "ip"] : []), ...needs);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "forge-engine-")));
  const socketPath = join(folder, "d.sock");
  const engine = {
    env: { DOCKER_HOST: `unix://${socketPath}` },
    docker: new Docker({ socketPath, host: undefined }),
    enter: [],
  };
  const held = {};

  async function start() {
    writeFileSync(join(folder, "daemon.json"), "{}");
    const paths = { "data-root": "data", "exec-root": "exec", pidfile: "pid", "config-file": "daemon.json" };
    const dockerd = ["dockerd", "--host", engine.env.DOCKER_HOST, ...NO_FIREWALL].concat(
      Object.entries(paths).map(([flag, name]) => `--${flag}=${join(folder, name)}`),
    );
    const [program, ...args] = bridge
      ? ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...dockerd]
      : [...dockerd, "--bridge=none"];
    const daemon = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
    let log = "";
    daemon.stderr.on("data", (text) => {
      log = `${log}${text}`.slice(-2000);
    });
    Object.assign(held, { daemon, exited: once(daemon, "exit") });
    await until(() => daemon.exitCode !== null || engine.docker.ping().catch(() => false), "the engine");
    if (daemon.exitCode !== null) return log;
    engine.enter = bridge ? ["nsenter", `--target=${daemon.pid}`, "--net"] : [];
    await importImage(engine.docker, BARE_IMAGE, (root) => {
      for (const name of ["bin", "lib", "lib64"]) symlinkSync(`usr/${name}`, join(root, name));
    });
    return undefined;
  }

  afterAll(async () => {
    if (held.daemon?.exitCode === null) {
      for (const { Id } of await engine.docker.listContainers({ all: true }))
        await Promise.allSettled([engine.docker.getContainer(Id).remove({ force: true })]);
      held.daemon.kill();
      await held.exited;
    }
    // The engine leaves this one mounted once a container has used the host's network.
    if (held.daemon)
      execFileSync("sh", ["-c", 'umount "$0" || true', join(folder, "exec/netns/default")], { stdio: "ignore" });
    rmSync(folder, { recursive: true, force: true });
  });

  engine.test = (name, body) =>
    withEngine(name, async (context) => {
      held.fault ??= start();
      const fault = await held.fault;
      if (fault) context.skip(`no Docker engine can start here: ${fault.trim().split("\n").at(-1)}`);
      await body();
    });
  return engine;
}

/** Makes an image with no registry, from the files that `fill` puts into a folder. */
export async function importImage(docker, repo, fill) {
  const folder = mkdtempSync(join(tmpdir(), "forge-image-"));
  const root = join(folder, "root");
  mkdirSync(root, { mode: 0o755 });
  fill(root);
  execFileSync("tar", ["-cf", join(folder, "image.tar"), "-C", root, "."]);
  await once((await docker.importImage(join(folder, "image.tar"), { repo })).resume(), "end");
  rmSync(folder, { recursive: true });
}
