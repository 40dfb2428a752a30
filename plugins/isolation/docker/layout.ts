import { mkdirSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type Docker from "dockerode";
import { digest, type Environment, type Sandbox } from "forge-agent";
import { FORGE_FILES, isFolder, isWithin, outermost, realOf } from "../paths.js";

export interface Given {
  /** The toolchains' caches on this machine. What a container builds is for another system, so it gets others. */
  caches: string[];
  cacheFolder: string;
  secrets: string[];
  imagePath: string;
  /** False where the container's user is not the one that Forge runs as. */
  isOwner: boolean;
}

export interface Layout {
  Mounts: Docker.MountSettings[];
  Tmpfs: Record<string, string>;
  Env: string[];
}

const SCRATCH = "rw,exec,nosuid,mode=1777";
const bind = (Source: string, Target: string, ReadOnly: boolean) => ({
  Type: "bind" as const,
  Source,
  Target,
  ReadOnly,
});

/** Every path is the same inside as outside, so that reports and messages need no translation. */
export function layoutOf(sandbox: Sandbox, env: Environment, given: Given): Layout {
  const writable = outermost(sandbox.writable).map((path) => {
    const source = given.caches.includes(path) ? join(given.cacheFolder, digest(path)) : path;
    if (!realOf(source)) mkdirSync(source, { recursive: true });
    return bind(source, path, false);
  });
  const certificates = Object.entries(env).filter(([name, path]) => /CERT|CA_BUNDLE/.test(name) && !isFolder(path));
  const readable = [...new Set([...sandbox.readable, ...FORGE_FILES, ...certificates.map(([, path]) => path)])]
    .filter((path) => isAbsolute(path) && realOf(path) && !sandbox.writable.includes(path))
    // A folder that the container's user can't enter would bar the way to those mounted within it.
    .filter((path) => given.isOwner || statSync(path).mode & 0o004)
    .map((path) => bind(path, path, true));
  const mounts = [...writable, ...readable];
  const isMounted = (path: string) => mounts.some(({ Target }) => isWithin(Target, path));
  const hidden = outermost([...sandbox.hidden, ...given.secrets]).filter((path) => isMounted(path) && realOf(path));

  // Docker would make the folders on the way to a cache root's, and tools write to those too.
  const home = env.HOME ?? "/tmp";
  const waysTo = (path: string): string[] =>
    path !== "/" && isWithin(home, path) ? [path, ...waysTo(dirname(path))] : [];
  const scratch = ["/tmp", home, ...writable.flatMap(({ Target }) => waysTo(dirname(Target)))];

  const leadsNowhere = (value: string) => isAbsolute(value) && realOf(value) && !isMounted(value);
  const path = [...(env.PATH?.split(delimiter).filter(isMounted) ?? []), given.imagePath].join(":");
  const kept = Object.entries(env).filter(([, value]) => !leadsNowhere(value));
  return {
    Mounts: [...mounts, ...hidden.filter((path) => !isFolder(path)).map((path) => bind("/dev/null", path, true))],
    Tmpfs: Object.fromEntries([
      ...scratch.filter((path) => path !== "/" && !isMounted(path)).map((path) => [path, SCRATCH]),
      ...hidden.filter(isFolder).map((path) => [path, "ro"]),
    ]),
    Env: Object.entries({ ...Object.fromEntries(kept), HOME: home, PATH: path }).map((pair) => pair.join("=")),
  };
}
