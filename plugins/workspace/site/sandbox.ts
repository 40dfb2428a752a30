import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Forge, Sandbox } from "forge-agent";
import { checkoutRoot, tryRepository } from "#shared";

const DOTENV = /^\.env(?!.*\.(example|sample|template|dist)$)/;

/**
 * Returns what a site's commands may access, besides its `own` folders. A worktree gets nothing of the checkout, and
 * git reads `objectFolders` in place of the user's objects.
 */
export async function createSandbox(
  forge: Pick<Forge, "home" | "repository" | "config" | "cache" | "stateFolder">,
  own: string[],
  { inPlace, objectFolders }: { inPlace: boolean; objectFolders: string[] },
): Promise<Sandbox> {
  const { home } = forge;
  const root = checkoutRoot(forge);
  const repository = tryRepository(forge);
  const { read, write, network } = forge.config.project.sandbox;
  const expand = (path: string) => resolve(home, path.replace(/^~(?=\/|$)/, homedir()));
  const dotenvs = await Promise.all([...new Set([root, home])].map(listDotenvFiles));
  const gitDirs = repository ? [repository.gitDir] : [];
  return {
    writable: [...own, ...write.map(expand)],
    readable: [
      ...(inPlace ? [root, ...gitDirs] : []),
      ...objectFolders,
      join(forge.cache.folder, "shared"),
      ...read.map(expand),
    ],
    hidden: [...dotenvs.flat(), forge.stateFolder, ...gitDirs.map((gitDir) => join(gitDir, "objects"))],
    network,
  };
}

async function listDotenvFiles(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => !entry.isDirectory() && DOTENV.test(entry.name))
    .map(({ name }) => join(folder, name));
}

export const widenSandbox = (sandbox: Sandbox, more: Partial<Sandbox> = {}): Sandbox => ({
  writable: [...sandbox.writable, ...(more.writable ?? [])],
  readable: [...sandbox.readable, ...(more.readable ?? [])],
  hidden: [...sandbox.hidden, ...(more.hidden ?? [])],
  hosts: [...(sandbox.hosts ?? []), ...(more.hosts ?? [])],
  // Asking for the allowlist doesn't narrow a site that has the whole network.
  network: more.network === "allowlist" ? sandbox.network || "allowlist" : (more.network ?? sandbox.network),
  cleanCaches: more.cleanCaches,
});
