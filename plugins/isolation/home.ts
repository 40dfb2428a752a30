import { lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Environment, Toolchain } from "forge-agent";
import { digest } from "#kernel";
import type { SandboxSettings } from "#shared";
import { isFolder, isWithin, outermost, tryRealPath } from "./paths.js";

export interface HomePlan {
  /** A new folder, in which no command has run. */
  home: string;
  /** The real location of the toolchains' caches. */
  caches: string;
  /** The worktree. */
  root: string;
  toolchains: readonly Toolchain[];
  settings: SandboxSettings[];
  env: Environment;
  /** Paths that the user opened by name. They win over what Forge would put in their place. */
  opened: { read: string[]; write: string[] };
  /** Further paths that commands can read. */
  tools: string[];
}

export interface Home {
  env: Environment;
  /** Maps the path at which a tool looks for a cache to its real location. */
  caches: Map<string, string>;
  /** The user's folders that the settings link to. */
  linked: string[];
}

/**
 * Fills a sandbox's own home folder: settings with no credential, Forge's caches, and links to the user's tools.
 * A tool that looks in `~` finds nothing of the user's there, and meets no error.
 */
export function createHome({ home, caches, toolchains, settings, opened, tools, ...plan }: HomePlan): Home {
  const realHome = homedir();
  const inRealHome = (path: string) => join(realHome, relative(home, path));
  const isOpened = (path: string) =>
    opened.read.includes(inRealHome(path)) ||
    opened.write.some((folder) => folder !== realHome && isWithin(folder, inRealHome(path)));
  const put = (path: string, make: () => void) => {
    if (isOpened(path) || lstatSync(path, { throwIfNoEntry: false })) return;
    mkdirSync(dirname(path), { recursive: true });
    make();
  };

  mkdirSync(home, { recursive: true });
  const given = { ...plan.env, ...Object.assign({}, ...settings.map(({ env }) => env)), HOME: home };
  const env = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) as Environment;
  for (const { files = {}, links = {} } of settings) {
    for (const [path, text] of Object.entries(files))
      if (text.length > 0) put(join(home, path), () => writeFileSync(join(home, path), text));
    for (const [path, target] of Object.entries(links))
      put(join(home, path), () => symlinkSync(target, join(home, path)));
  }
  const own = new Map<string, string>();
  const ofWorktree = settings.flatMap(({ worktreeCaches = [] }) => worktreeCaches.map((path) => join(home, path)));
  for (const path of new Set([...cachesOf(toolchains, env), ...ofWorktree])) {
    const isAtHome = isWithin(home, path);
    if (isAtHome ? isOpened(path) : opened.write.includes(path)) continue;
    // Each is a mount of its own, which no command can swap for a link.
    const name = isAtHome ? relative(home, path).replace(/\W+/g, "-").replace(/^-/, "") : digest(path);
    const cache = join(caches, ofWorktree.includes(path) ? `${name}-${digest(plan.root)}` : name);
    mkdirSync(cache, { recursive: true });
    own.set(path, cache);
    if (isAtHome) put(path, () => symlinkSync(cache, path));
    for (const [variable, value] of Object.entries(env)) if (value === path) env[variable] = cache;
  }
  const visible = [...opened.read, ...opened.write, ...tools].filter(
    (path) => isWithin(realHome, path) && tryRealPath(path),
  );
  for (const path of outermost(visible)) link(home, relative(realHome, path).split("/").filter(Boolean), realHome);
  return { env, caches: own, linked: settings.flatMap(({ links = {} }) => Object.values(links)) };
}

function cachesOf(toolchains: readonly Toolchain[], env: Environment): string[] {
  const paths = toolchains.flatMap((toolchain) => toolchain.caches?.(env) ?? []);
  // Most tools keep in ~/Library/Caches on macOS what they keep in ~/.cache elsewhere.
  const onMac = process.platform === "darwin" ? paths.map((path) => path.replace("/.cache/", "/Library/Caches/")) : [];
  return outermost([...paths, ...onMac]);
}

/** Links the user's `steps` into the home folder, beside what is there already. */
function link(own: string, segments: string[], users: string): void {
  const present = lstatSync(own, { throwIfNoEntry: false });
  if (present && !present.isDirectory()) return;
  if (!present && segments.length === 0) {
    symlinkSync(users, own);
    return;
  }
  if (!present) mkdirSync(own);
  const names = segments.length > 0 ? segments.slice(0, 1) : isFolder(users) ? readdirSync(users) : [];
  for (const name of names) link(join(own, name), segments.slice(1), join(users, name));
}
