import { posix, relative } from "node:path";
import type { Project } from "../contracts/project.js";
import type { Toolchain } from "../contracts/toolchain.js";
import type { Change } from "../git/change.js";
import { splitNul } from "../git/git.js";
import { relativeTo, type Tree } from "../git/tree.js";
import type { Host } from "../host/host.js";
import type { Commands } from "../schema/receipt.js";

export const pathIn = (project: Project, path: string): string => posix.join(project.path, path);

const given = (commands: Commands): Commands =>
  Object.fromEntries(Object.entries(commands).filter(([, command]) => command));

/** The projects of these trees. The first tree that has a project gives its commands. */
export async function findProjects(host: Host, trees: readonly Tree[]): Promise<Project[]> {
  const { project } = host.config;
  const home = relative(host.project.root, host.project.home) || ".";
  const named = (language: string) =>
    host.toolchains.filter(({ name, aliases }) => name === language || aliases?.includes(language));
  const detect = async (folder: string, toolchains: readonly Toolchain[]) => {
    const found: { path: string; toolchain: Toolchain; tree: Tree }[] = [];
    for (const tree of trees)
      for (const toolchain of toolchains)
        for (const path of (await toolchain.detect(tree.within(folder))).map((within) => posix.join(folder, within)))
          if (!found.some((other) => other.path === path && other.toolchain === toolchain))
            found.push({ path, toolchain, tree });
    return found;
  };
  const projectsAt = async (
    folder: string,
    language: string | undefined,
    overridden: Commands,
    alone: boolean,
  ): Promise<Project[]> => {
    const candidates = language ? named(language) : host.toolchains;
    let found = await detect(folder, candidates);
    if (alone) {
      const here = found.filter(({ path }) => path === folder);
      // One command can't be read by two toolchains: the one with most tests takes it.
      const testsOf = ({ toolchain, tree }: (typeof found)[number]) =>
        tree.paths.filter((path) => toolchain.roleOf(path) === "test").length;
      found = overridden.test ? here.sort((a, b) => testsOf(b) - testsOf(a)).slice(0, 1) : here;
    }
    const assumed = language
      ? candidates[0]
      : overridden.test
        ? candidates.find(({ fallback }) => fallback)
        : undefined;
    if (found.length === 0 && assumed && trees[0]) found = [{ path: folder, toolchain: assumed, tree: trees[0] }];
    return Promise.all(
      found.map(async ({ path, toolchain, tree }) => {
        const own = await Promise.all(
          [trees.at(-1) ?? tree, tree].map((from) => toolchain.commands(from.within(path))),
        );
        const base = given(own[1] ?? {});
        return {
          path,
          toolchain,
          overridden,
          commands: { ...(base.test ? base : given(own[0] ?? {})), ...overridden },
        };
      }),
    );
  };
  const overridden = given(project.commands);
  if (project.parts.length === 0) return projectsAt(home, project.language, overridden, Boolean(overridden.test));
  const listed = project.parts.map(({ path, language, commands }) =>
    projectsAt(posix.join(home, path, ".").replace(/\/$/, ""), language, { ...overridden, ...given(commands) }, true),
  );
  return (await Promise.all(listed)).flat();
}

/** The projects that a change is known to reach: those that hold a changed file, and those that name such a project. */
export async function findAffectedProjects(
  host: Host,
  projects: readonly Project[],
  change: Change,
): Promise<Project[]> {
  const holds = (project: Project, path: string) => relativeTo(project.path, path) !== undefined;
  if (change.files.some(({ path }) => !projects.some((project) => holds(project, path)))) return [...projects];
  const reached = projects.filter((project) => change.files.some(({ path }) => holds(project, path)));
  for (const changed of reached) {
    const others = projects.filter((project) => !reached.includes(project));
    if (others.length === 0) break;
    const name = changed.path === "." ? ".." : posix.basename(changed.path);
    const search = ["grep", "-lzIF", "-e", name, change.head.id, "--", ...others.map(({ path }) => path)];
    const mentions = splitNul((await host.repository.gitOrUndefined(search)) ?? "").map((hit) =>
      hit.slice(change.head.id.length + 1),
    );
    reached.push(...others.filter((project) => mentions.some((path) => holds(project, path))));
  }
  return reached;
}
