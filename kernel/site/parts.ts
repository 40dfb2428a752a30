import { posix, relative } from "node:path";
import type { Change } from "../git/change.js";
import { fields } from "../git/git.js";
import { inside, type Tree } from "../git/tree.js";
import type { Host } from "../host/host.js";
import type { Toolchain } from "../proof/toolchain.js";
import type { Commands } from "../schema/receipt.js";

/** One project in the repository. */
export interface Part {
  path: string;
  toolchain: Toolchain;
  commands: Commands;
  overridden: Commands;
}

export const pathIn = (part: Part, path: string): string => posix.join(part.path, path);

const given = (commands: Commands): Commands =>
  Object.fromEntries(Object.entries(commands).filter(([, command]) => command));

/** The projects of these trees. The first tree that has a project gives its commands. */
export async function findParts(host: Host, trees: readonly Tree[]): Promise<Part[]> {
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
  const partsAt = async (
    folder: string,
    language: string | undefined,
    overridden: Commands,
    alone: boolean,
  ): Promise<Part[]> => {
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
  if (project.parts.length === 0) return partsAt(home, project.language, overridden, Boolean(overridden.test));
  const listed = project.parts.map(({ path, language, commands }) =>
    partsAt(posix.join(home, path, ".").replace(/\/$/, ""), language, { ...overridden, ...given(commands) }, true),
  );
  return (await Promise.all(listed)).flat();
}

/** The projects that a change is known to reach: those that hold a changed file, and those that name such a project. */
export async function partsReached(host: Host, parts: readonly Part[], change: Change): Promise<Part[]> {
  const holds = (part: Part, path: string) => inside(part.path, path) !== undefined;
  if (change.files.some(({ path }) => !parts.some((part) => holds(part, path)))) return [...parts];
  const reached = parts.filter((part) => change.files.some(({ path }) => holds(part, path)));
  for (const changed of reached) {
    const others = parts.filter((part) => !reached.includes(part));
    if (others.length === 0) break;
    const name = changed.path === "." ? ".." : posix.basename(changed.path);
    const search = ["grep", "-lzIF", "-e", name, change.head.id, "--", ...others.map(({ path }) => path)];
    const mentions = fields((await host.repository.ask(search)) ?? "").map((hit) =>
      hit.slice(change.head.id.length + 1),
    );
    reached.push(...others.filter((part) => mentions.some((path) => holds(part, path))));
  }
  return reached;
}
