import { lstat, mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join, posix, relative } from "node:path";
import type { Workspace } from "forge-agent";
import { languageOf } from "forge-agent/kit";
import { digest } from "#kernel";
import { readJsonFile } from "#kit";
import { isCMake, isCompiled, roleOf } from "./layout.js";

/** What the cached build folder was last built from. The stamp file's time is the end of that build. */
interface BuildStamp {
  machine: string;
  scripts: string;
  paths: readonly string[];
}

/** The build tool checks these against their sources, headers and flags. Fetched projects are checked by their stamps. */
const CHECKED = /\.(o|obj|gch|pch)(\.d)?$|^\.ninja_(deps|log)$|^_deps\/[^/]+-(src|subbuild)\/|^CMakeFiles\/\d[\d.]*\//;

export const cachedBuildFolder = ({ cache }: Workspace): string => join(cache, "build");
const stampFile = ({ cache }: Workspace) => join(cache, "build.json");
/** CMake reads these as it configures, or copies them by timestamps that count whole seconds. */
const isConfigured = (path: string) => roleOf(path) !== "other" && languageOf(path) !== "cpp";
const buildStamp = ({ tree, env, commands }: Workspace): BuildStamp => ({
  machine: digest([
    commands,
    Object.entries(env).filter(([name]) => /^(PATH|CC|CXX|CMAKE_(PREFIX|TOOLCHAIN)_\w+|\w+FLAGS)$/.test(name)),
  ]),
  scripts: digest(tree.paths.map((path) => (isConfigured(path) ? tree.blobId(path) : path))),
  paths: tree.paths,
});

/**
 * Removes from the cached build folder anything that could hide this tree's own build. CMake keeps old option values,
 * the programs of removed targets and whatever tests wrote, and it misses a new header that hides another.
 */
export async function prepareBuildFolder(workspace: Workspace): Promise<void> {
  const folder = cachedBuildFolder(workspace);
  const now = buildStamp(workspace);
  const stampStats = await stat(stampFile(workspace)).catch(() => undefined);
  const last = await readJsonFile<BuildStamp>(stampFile(workspace));
  if (!stampStats || last?.machine !== now.machine || (await hidesHeader(folder, last.paths, now.paths)))
    await rm(folder, { recursive: true, force: true });
  else
    for (const entry of await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => [])) {
      if (entry.isDirectory()) continue;
      const path = join(entry.parentPath, entry.name);
      const isStale = last.scripts !== now.scripts && !CHECKED.test(relative(folder, path));
      if (isStale || (await lstat(path)).ctimeMs > stampStats.ctimeMs) await rm(path, { force: true });
    }
  const query = join(folder, ".cmake/api/v1/query");
  await mkdir(query, { recursive: true });
  await writeFile(join(query, "codemodel-v2"), "");
}

export const writeBuildStamp = (workspace: Workspace): Promise<void> =>
  writeFile(stampFile(workspace), JSON.stringify(buildStamp(workspace)));

async function hidesHeader(folder: string, before: readonly string[], after: readonly string[]): Promise<boolean> {
  const old = new Set(before);
  const added = after.filter((path) => !old.has(path) && !isCompiled(path) && !isCMake(path));
  if (added.length === 0) return false;
  const included = await readFile(join(folder, ".ninja_deps")).catch(() => undefined);
  return added.some((path) => included?.includes(`/${posix.basename(path)}`) ?? true);
}
