import { once } from "node:events";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { Duplex, PassThrough } from "node:stream";
import type Docker from "dockerode";
import { RELAY_PROGRAM, type Relay } from "../network/private-network.js";
import { FORGE_FILES, outermost, tryRealPath } from "../paths.js";
import { startIdleContainer } from "./container.js";
import { bind } from "./layout.js";

/** An image need not have Node. On Linux, the relay's container runs the machine's own. */
function locateNode(): { node: string; folders: string[] } {
  if (process.platform !== "linux") return { node: "node", folders: [] };
  const installation = dirname(dirname(process.execPath));
  const folders = ["/usr", "/lib", "/lib64", "/nix", installation === "/" ? process.execPath : installation];
  return { node: process.execPath, folders: outermost(folders.filter(tryRealPath)) };
}

/** Starts a container with no network but its loopback, which the containers of a site's commands then join. */
export async function startRelay(docker: Docker, options: Docker.ContainerCreateOptions): Promise<Relay> {
  const { node, folders } = locateNode();
  const { container, streams, remove } = await startIdleContainer(docker, {
    ...options,
    Entrypoint: [node, RELAY_PROGRAM],
    Hostname: hostname(),
    HostConfig: {
      ...options.HostConfig,
      Mounts: outermost([...folders, ...FORGE_FILES]).map((path) => bind(path, path, true)),
      NetworkMode: "none",
      Sysctls: { "net.ipv4.ip_unprivileged_port_start": "0" },
      // Every download passes through its output.
      LogConfig: { Type: "none", Config: {} },
    },
  });
  const output = new PassThrough();
  let errors = "";
  const keepErrors = new PassThrough().on("data", (text) => {
    errors += text;
  });
  container.modem.demuxStream(streams, output, keepErrors);
  const closed = Promise.race(["end", "close"].map((event) => once(streams, event))).catch(() => {});
  const input = new PassThrough();
  input.pipe(streams);
  return {
    id: container.id,
    stream: Duplex.from({ readable: output, writable: input }).on("error", () => {}),
    ended: closed.then(() => errors || "its container needs `node` in worker_image."),
    stop: remove,
  };
}
