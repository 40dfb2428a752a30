import type { Forge } from "forge-agent";
import type { ProjectSetup, SetupRequest } from "forge-agent/api";
import { digest, type ProjectHandle } from "#kernel";
import { describeFault, listFailed } from "./score.js";
import { isConfigured, type Recipes } from "./service.js";
import { workOutRecipe } from "./work-out.js";

async function setUpProject(forge: Forge, recipes: Recipes, project: ProjectHandle, request: SetupRequest) {
  const { signal, afresh } = request;
  if (afresh) recipes.forget(project);
  const recipe = await recipes.choose(project, { signal });
  const start = { recipe, run: await project.baseline(recipe?.commands) };
  const fault = afresh && listFailed(start.run).length > 0 ? "failures" : describeFault(start.run);
  if (!fault) return start;
  if (isConfigured(project)) return { ...start, reason: "The config sets its commands, so no others were tried." };
  if (!recipes.isSandboxed()) return { ...start, reason: "Recipes run only in a sandbox, and isolation is none." };
  if (!forge.has("models") || !(await forge.use("models")).available())
    return { ...start, reason: "With a model or an agent, Forge would try to work out a recipe from these errors." };

  // One fault is paid for once.
  const asked = forge.cache.table<string>("recipes");
  const name = `asked ${digest([project.toolchain.name, project.path])}`;
  if (!afresh && asked.get(name) === fault) return start;
  request.onAsk?.(project.path);
  const best = await workOutRecipe(forge, project, start, request);
  asked.putSync(name, describeFault(best.run) ?? "");
  if (best.recipe && best.recipe !== recipe) recipes.learn(project, best.recipe);
  return best;
}

/** Finds the best commands for each project of a commit, with a model's help if its own recipes fail. */
export async function setUpProjects(forge: Forge, recipes: Recipes, request: SetupRequest): Promise<ProjectSetup[]> {
  const { commit, signal } = request;
  const results: ProjectSetup[] = [];
  for (const project of await forge.listProjects({ commit, signal, recipes: "none", memo: new Map() })) {
    const { path, toolchain, overridden } = project;
    results.push({
      path,
      language: toolchain.name,
      overridden,
      ...(await setUpProject(forge, recipes, project, request)),
    });
  }
  return results;
}
