import { rmSync } from "node:fs";
import { link, lstat, mkdtemp } from "node:fs/promises";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { type Site, Unavailable } from "forge-agent";
import { programPath } from "./program-path.js";
import type { Address } from "./proxy.js";

/** Opens a way into the site's private network. Whatever address the app binds there, no other machine reaches it. */
export async function startRelay(site: Site, port: number): Promise<Address> {
  const inside = join(site.temp, "preview.sock");
  await new Promise((resolve, reject) => {
    const onOutput = (_: string, stream: string) => stream === "stdout" && resolve(undefined);
    site
      .run(["node", programPath("relay"), inside, `${port}`], {
        sandbox: { network: false },
        lingerUntil: site.closed,
        onOutput,
      })
      .then(({ output }) => reject(new Unavailable(`The preview's relay, which needs node, ended: ${output}`)), reject);
  });
  // The app could swap that name for a link to any socket of the user's, so Forge uses a name out of its reach.
  const folder = await mkdtemp(join(dirname(site.temp), "forge-"));
  site.closed.addEventListener("abort", () => rmSync(folder, { recursive: true, force: true }));
  const socketPath = join(folder, "s");
  await link(inside, socketPath);
  if (!(await lstat(socketPath)).isSocket()) throw new Unavailable("The preview's socket was replaced.");
  return { socketPath };
}

/** On Linux, only a server that listens on every address answers on this second loopback one. */
export const listensOnAllAddresses = (port: number): Promise<boolean> =>
  new Promise((resolve) => {
    const socket = connect({ host: "127.0.0.2", port, timeout: 300 });
    for (const event of ["connect", "error", "timeout"])
      socket.on(event, () => {
        resolve(event === "connect");
        socket.destroy();
      });
  });
