import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Host } from "../host/host.js";
import type { Sandbox } from "../process/isolation.js";
import type { Environment } from "../process/run.js";

const DOTENV = /^\.env(?!.*\.(example|sample|template|dist)$)/;

/** What the commands of a site may touch, besides its `own` folders. */
export async function sandboxFor(host: Host, own: string[], env: Environment): Promise<Sandbox> {
  const { root, home, repository } = host.project;
  const { read, write, network } = host.config.project.sandbox;
  const expand = (path: string) => resolve(home, path.replace(/^~(?=\/|$)/, homedir()));
  const dotenvs = await Promise.all([...new Set([root, home])].map(dotenvsIn));
  const caches = host.toolchains.flatMap((toolchain) => toolchain.caches?.(env) ?? []);
  // Most tools keep in ~/Library/Caches on macOS what they keep in ~/.cache elsewhere.
  if (process.platform === "darwin") caches.push(...caches.map((path) => path.replace("/.cache/", "/Library/Caches/")));
  return {
    writable: [...own, ...caches, ...write.map(expand)],
    readable: [
      root,
      ...("gitDir" in repository ? [repository.gitDir] : []),
      join(host.cache.folder, "shared"),
      ...read.map(expand),
    ],
    hidden: [...dotenvs.flat(), host.stateFolder],
    network,
  };
}

async function dotenvsIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => !entry.isDirectory() && DOTENV.test(entry.name))
    .map(({ name }) => join(folder, name));
}

export const widened = (sandbox: Sandbox, more: Partial<Sandbox> = {}): Sandbox => ({
  writable: [...sandbox.writable, ...(more.writable ?? [])],
  readable: [...sandbox.readable, ...(more.readable ?? [])],
  hidden: [...sandbox.hidden, ...(more.hidden ?? [])],
  network: more.network ?? sandbox.network,
});
