import type { Plugin } from "forge-agent";

export default {
  name: "recipes",
  apiVersion: 1,
  description:
    "Reads how a project's CI and task files set it up and test it, and uses that where more tests pass than without it.",
  apply(forge) {
    const open = async () => new (await import("./service.js")).Recipes(forge);
    forge.provide("recipes", open);
    forge.provide("setup", () => async (request) => {
      const { setUpProjects } = await import("./set-up-projects.js");
      return setUpProjects(forge, await open(), request);
    });
    forge.hooks.examine.tapPromise("recipes", async (examination) => {
      if (!examination.recipe) return undefined;
      return { findings: await (await import("./own-edits.js")).findRecipeEdits(forge, examination) };
    });
    // The first worker needs the recipe before any proof has chosen it.
    forge.onStart(async ({ target, signal, dryRun }) => {
      const commit = dryRun ? undefined : await forge.repository.read.resolveCommit(`refs/heads/${target}`);
      if (commit) await forge.listProjects({ commit, signal, recipes: "choose" });
    });
  },
} satisfies Plugin;
