import type { Plugin } from "forge-agent";
import { STAGE } from "forge-agent/api";
import { z } from "zod";
import { budgetInCharacters, contextBudget } from "#shared";
import type { ProjectInstructions } from "./project-instructions.js";

const BUDGET = contextBudget("instructions", 16_000, "AGENTS.md, CLAUDE.md, their imports and the list of skills");

export default {
  name: "instructions",
  apiVersion: 1,
  description: "Gives every role the project's AGENTS.md, CLAUDE.md, rules and skills, as the base has them.",
  settings: [BUDGET],
  apply(forge) {
    forge.addEvent(
      "instructions_incomplete",
      z.object({ file: z.string(), notice: z.string() }).describe("An instruction file was cut, or can't be read."),
    );
    let target: string | undefined;
    forge.onStart((run) => {
      target = run.target;
    });

    let loaded: Promise<ProjectInstructions> | undefined;
    const instructions = () => {
      const options = { characters: budgetInCharacters(forge.setting(BUDGET)), target: () => target };
      loaded ??= import("./project-instructions.js").then((module) => new module.ProjectInstructions(forge, options));
      return loaded;
    };
    forge.provide("instructions", instructions);

    // After the taps that trim sections, since it has a budget of its own.
    forge.hooks.prompt.tapPromise({ name: "instructions", stage: STAGE.prompt.instructions }, async (prompt) => ({
      sections: [await (await instructions()).renderSection(prompt), ...prompt.sections],
    }));
  },
} satisfies Plugin;
