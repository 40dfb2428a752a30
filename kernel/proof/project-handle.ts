import type { Project, ProjectHandle, ProjectsRequest, Recipe } from "../contracts/project.js";
import { readTree, type Tree } from "../git/tree.js";
import type { Host } from "../host/host.js";
import { settleAll } from "../process/deadline.js";
import type { Commands } from "../schema/receipt.js";
import { findProjects } from "./projects.js";
import { Suite, type SuiteOptions } from "./suite.js";

export async function listProjects(host: Host, request: ProjectsRequest): Promise<ProjectHandle[]> {
  const top = await readTree(host.repository, request.tree ?? request.commit);
  const detected = await findProjects(host, [top]);
  const projects =
    request.recipes === "none"
      ? detected
      : await applyRecipes(host, detected, request, {
          base: request.recipes === "choose" ? top : undefined,
          head: top,
        });
  return Promise.all(projects.map((project) => createHandle(host, project, top, request)));
}

/**
 * Gives each project its recipe. With `base`, which must be the tree of `options.commit` and hold no worker's files,
 * recipes are read from it and tried there. Without it, each project gets the last one that was chosen.
 * The recipe must also work on `head`.
 */
export async function applyRecipes(
  host: Host,
  projects: readonly Project[],
  options: SuiteOptions,
  { base, head }: { base?: Tree; head: Tree },
): Promise<Project[]> {
  const recipes = await host.useIfProvided("recipes");
  const find = async (project: Project): Promise<Recipe | undefined> =>
    base
      ? recipes?.choose(await createHandle(host, project, base, options), options)
      : recipes?.latest(project, options);
  return settleAll(
    projects.map(async (project) => {
      const chosen = await find(project);
      const onHead = { ...project, tree: head.within(project.path), top: head };
      const recipe = chosen && (await recipes?.follow(chosen, onHead, options));
      return recipe ? { ...overriding(project, recipe.commands), recipe: recipe.source } : project;
    }),
  );
}

const overriding = (project: Project, commands: Commands): Project => ({
  ...project,
  commands: { ...project.commands, ...commands },
  overridden: { ...project.overridden, ...commands },
});

async function createHandle(host: Host, project: Project, top: Tree, options: SuiteOptions): Promise<ProjectHandle> {
  const suite = new Suite(host, project, options);
  const under = (commands: Commands) => new Suite(host, overriding(project, commands), options);
  return {
    ...project,
    tree: top.within(project.path),
    top,
    envFile: (await host.use("workspace")).envFile(project),
    inspect: async (paths) => structuredClone(await suite.inspect(top.id, paths)),
    withLinters: (work) => suite.withLinters(top.id, work),
    tools: () => suite.tools(top.id),
    baseline: async (commands = {}, seconds) => structuredClone(await under(commands).within(seconds).baseline(top.id)),
    withSetUp: (commands, work) => under(commands).withSetUp(top.id, work),
  };
}
