import { mkdirSync, statSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import type Docker from "dockerode";
import type { Environment } from "forge-agent";
import type { Confinement } from "../backend.js";
import { FORGE_FILES, isFolder, isWithin, outermost, tryRealPath } from "../paths.js";

export interface ImageInfo {
  imagePath: string;
  /** False if the container's user is not the one that Forge runs as. */
  isOwner: boolean;
}

export interface Layout {
  Mounts: Docker.MountSettings[];
  Tmpfs: Record<string, string>;
  Env: string[];
}

type Paths = Pick<Confinement, "writable" | "readable" | "hidden" | "replaced">;

const RESOLVER_FILES = ["/etc/hosts", "/etc/resolv.conf"];
const SCRATCH = "rw,exec,nosuid,mode=1777";
export const bind = (Source: string, Target: string, ReadOnly: boolean) => ({
  Type: "bind" as const,
  Source,
  Target,
  ReadOnly,
});

/** Every path is the same inside as outside, so that reports and messages need no translation. */
export function prepareLayout(sandbox: Paths, env: Environment, image: ImageInfo): Layout {
  const writable = outermost(sandbox.writable).map((path) => {
    if (!tryRealPath(path)) mkdirSync(path, { recursive: true });
    return bind(path, path, false);
  });
  const certificates = Object.entries(env).filter(([name, path]) => /CERT|CA_BUNDLE/.test(name) && !isFolder(path));
  const readable = [...new Set([...sandbox.readable, ...FORGE_FILES, ...certificates.map(([, path]) => path)])]
    .filter((path) => isAbsolute(path) && tryRealPath(path) && !sandbox.writable.includes(path))
    // A folder that the container's user can't enter would bar the way to those mounted within it.
    .filter((path) => image.isOwner || statSync(path).mode & 0o004)
    .map((path) => bind(path, path, true));
  const mounts = [...writable, ...readable];
  const isMounted = (path: string) => mounts.some(({ Target }) => isWithin(Target, path));
  const hidden = outermost(sandbox.hidden).filter((path) => isMounted(path) && tryRealPath(path));
  const replaced = Object.entries(sandbox.replaced)
    .filter(([path]) => isMounted(path) || RESOLVER_FILES.includes(path))
    .map(([path, file]) => bind(file, path, true));
  const home = env.HOME ?? "/tmp";

  const isUnmountedPath = (value: string) => isAbsolute(value) && tryRealPath(value) && !isMounted(value);
  const path = [...(env.PATH?.split(delimiter).filter(isMounted) ?? []), image.imagePath].join(":");
  const kept = Object.entries(env).filter(([, value]) => !isUnmountedPath(value));
  return {
    Mounts: [
      ...mounts,
      ...hidden.filter((path) => !isFolder(path)).map((path) => bind("/dev/null", path, true)),
      ...replaced,
    ],
    Tmpfs: Object.fromEntries([
      ...[...new Set(["/tmp", home])].filter((path) => path !== "/" && !isMounted(path)).map((path) => [path, SCRATCH]),
      ...hidden.filter(isFolder).map((path) => [path, "ro"]),
    ]),
    Env: Object.entries({ ...Object.fromEntries(kept), HOME: home, PATH: path }).map((pair) => pair.join("=")),
  };
}
