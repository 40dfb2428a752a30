import { posix } from "node:path";
import { type Forge, readTree, type SitePlan, type Toolchain, type Tree } from "forge-agent";
import { tryRepository } from "#shared";

/** Reads the commit that the user trusts. Undefined outside a repository, or before its first commit. */
export async function readBase(forge: Pick<Forge, "repository" | "config">, base?: string): Promise<SitePlan["base"]> {
  const repository = tryRepository(forge);
  if (!repository) return undefined;
  const { target } = forge.config.project;
  const commit = base ?? (await repository.read.resolveCommit(target ? `refs/heads/${target}` : "HEAD"));
  return commit ? { commit, tree: await readTree(repository, commit) } : undefined;
}

/** The toolchains that these trees use. Where none is detected, or the config sets the project up, any may be used. */
export async function detectToolchains(
  { toolchains, config }: Pick<Forge, "toolchains" | "config">,
  trees: Tree[],
): Promise<readonly Toolchain[]> {
  const projects = [config.project, ...config.project.parts];
  const fileNames = new Set(trees.flatMap(({ paths }) => paths.map((path) => posix.basename(path))));
  const isUsed = async (toolchain: Toolchain) => {
    const names = [toolchain.name, ...(toolchain.aliases ?? [])];
    if (!toolchain.fallback && projects.some(({ language = "" }) => names.includes(language))) return true;
    if (toolchain.manifests?.some((name) => fileNames.has(name))) return true;
    return (await Promise.all(trees.map((tree) => toolchain.detect(tree)))).flat().length > 0;
  };
  const used = new Set<string>();
  for (const toolchain of toolchains) {
    if (!(await isUsed(toolchain))) continue;
    for (const name of [toolchain.name, ...(toolchain.uses ?? [])]) used.add(name);
  }
  const isOpenEnded = used.size === 0 || projects.some(({ commands }) => commands.setup);
  return isOpenEnded ? toolchains : toolchains.filter(({ name }) => used.has(name));
}
