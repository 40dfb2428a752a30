import { posix, relative } from "node:path";
import type { Config } from "../config/schema.js";
import type { Project } from "../contracts/project.js";
import type { Toolchain } from "../contracts/toolchain.js";
import type { Change } from "../git/change.js";
import { splitNul } from "../git/git.js";
import type { Repository } from "../git/repository.js";
import { relativeTo, type Tree } from "../git/tree.js";
import type { Host } from "../host/host.js";
import type { Commands } from "../schema/receipt.js";

export const pathIn = (project: Project, path: string): string => posix.join(project.path, path);

interface Detected {
  path: string;
  toolchain: Toolchain;
  /** The first tree in which it was found. */
  tree: Tree;
}

/** A folder to search for projects, and what the config says about it. */
interface Search {
  folder: string;
  language?: string;
  overridden: Commands;
  /** Whether to take only a project in the folder itself, and none below it. */
  exact: boolean;
}

/** Finds the projects in these trees, as `project.parts` lists them or as the toolchains detect them. */
export async function findProjects(
  host: Pick<Host, "config" | "project" | "toolchains">,
  trees: readonly Tree[],
): Promise<Project[]> {
  const home = relative(host.project.root, host.project.home) || ".";
  const searches = listSearches(host.config.project, home);
  const projects = await Promise.all(searches.map((search) => findProjectsIn(search, host.toolchains, trees)));
  return projects.flat();
}

function listSearches({ parts, language, commands }: Config["project"], home: string): Search[] {
  const overridden = withoutEmpty(commands);
  if (parts.length === 0) return [{ folder: home, language, overridden, exact: Boolean(overridden.test) }];
  return parts.map((part) => ({
    folder: posix.join(home, part.path, ".").replace(/\/$/, ""),
    language: part.language,
    overridden: { ...overridden, ...withoutEmpty(part.commands) },
    exact: true,
  }));
}

async function findProjectsIn(
  { folder, language, overridden, exact }: Search,
  toolchains: readonly Toolchain[],
  trees: readonly Tree[],
): Promise<Project[]> {
  const candidates = language
    ? toolchains.filter(({ name, aliases }) => name === language || aliases?.includes(language))
    : toolchains;
  let found = await detect(folder, candidates, trees);
  if (exact) found = found.filter(({ path }) => path === folder);
  // Only one toolchain can read the output of a configured test command. The one with the most tests does.
  if (overridden.test) found = found.toSorted((a, b) => countTestFiles(b) - countTestFiles(a)).slice(0, 1);

  const [firstTree] = trees;
  if (found.length === 0 && firstTree && (language || overridden.test)) {
    const toolchain = language ? candidates[0] : candidates.find(({ fallback }) => fallback);
    if (toolchain) found = [{ path: folder, toolchain, tree: firstTree }];
  }
  return Promise.all(
    found.map(async (detected) => {
      const own = await readCommands(detected, trees.at(-1) ?? detected.tree);
      return { path: detected.path, toolchain: detected.toolchain, overridden, commands: { ...own, ...overridden } };
    }),
  );
}

async function detect(folder: string, toolchains: readonly Toolchain[], trees: readonly Tree[]): Promise<Detected[]> {
  const found: Detected[] = [];
  for (const tree of trees)
    for (const toolchain of toolchains)
      for (const subfolder of await toolchain.detect(tree.within(folder))) {
        const path = posix.join(folder, subfolder);
        const isKnown = found.some((other) => other.path === path && other.toolchain === toolchain);
        if (!isKnown) found.push({ path, toolchain, tree });
      }
  return found;
}

const countTestFiles = ({ toolchain, tree }: Detected): number =>
  tree.paths.filter((path) => toolchain.roleOf(path) === "test").length;

/** The commands come from the earliest tree, so that a change can't choose them, unless that tree has no test command. */
async function readCommands({ path, toolchain, tree }: Detected, latestTree: Tree): Promise<Commands> {
  const [latest = {}, earliest = {}] = await Promise.all([
    toolchain.commands?.(latestTree.within(path)),
    toolchain.commands?.(tree.within(path)),
  ]);
  return withoutEmpty(earliest.test ? earliest : latest);
}

const withoutEmpty = (commands: Commands): Commands =>
  Object.fromEntries(Object.entries(commands).filter(([, command]) => command));

/** Returns the projects that hold a changed file, and those whose files mention such a project's folder. */
export async function findAffectedProjects(
  repository: Repository,
  projects: readonly Project[],
  change: Change,
): Promise<Project[]> {
  const holds = (project: Project, path: string) => relativeTo(project.path, path) !== undefined;
  if (change.files.some(({ path }) => !projects.some((project) => holds(project, path)))) return [...projects];
  const reached = projects.filter((project) => change.files.some(({ path }) => holds(project, path)));
  // The list grows while it is walked, so indirect dependents are found too.
  for (const changed of reached) {
    const others = projects.filter((project) => !reached.includes(project));
    if (others.length === 0) break;
    const name = changed.path === "." ? ".." : posix.basename(changed.path);
    const search = ["grep", "-lzIF", "-e", name, change.head.id, "--", ...others.map(({ path }) => path)];
    const hits = splitNul((await repository.gitOrUndefined(search)) ?? "");
    const mentions = hits.map((hit) => hit.slice(`${change.head.id}:`.length));
    reached.push(...others.filter((project) => mentions.some((path) => holds(project, path))));
  }
  return reached;
}
