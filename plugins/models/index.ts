import type { Plugin } from "forge-agent";
import { STAGE, type Tools } from "forge-agent/api";
import { z } from "zod";
import { findCloudModels } from "./catalog.js";
import { createCosts, ModelCall } from "./costs.js";
import { keyVariables } from "./endpoints.js";
import type { ModelGateway } from "./models.js";
import { createRoles } from "./roles.js";
import { taskSections } from "./sections.js";
import { AGENTS, EPIC_BUDGET, PROVIDERS, RATE_LIMITS, RECORD_LLM, RECORDINGS_MB, RUN_BUDGET } from "./settings.js";

const roles: Plugin = {
  name: "roles",
  apiVersion: 1,
  description: "Gives each role its definition from studio/agents/, and writes the task into its prompt.",
  settings: [AGENTS],
  apply(forge) {
    forge.provide("roles", () => createRoles(forge));
    forge.onStart(async () => (await forge.use("roles")).readAll());
    // Last of all, so that the role's prompt and its ending surround whatever other taps add.
    forge.hooks.prompt.tapPromise({ name: "roles", stage: STAGE.prompt.role }, async (prompt) => {
      const builds = prompt.subtask !== undefined && prompt.budget !== undefined;
      const role = (await forge.use("roles")).get(prompt.role, { builds });
      const ending = { title: "How to finish", text: role.ending ?? "" };
      return { sections: [{ title: "", text: role.prompt }, ...taskSections(prompt), ...prompt.sections, ending] };
    });
  },
};

const models: Plugin = {
  name: "models",
  apiVersion: 1,
  description: "Calls models, within the budget and the rate limits, and tracks their cost.",
  settings: [PROVIDERS, RUN_BUDGET, EPIC_BUDGET, RATE_LIMITS, RECORD_LLM, RECORDINGS_MB],
  needs: ["roles"],
  permissions: ({ home }) => findCloudModels(home),
  readsVariables: /^(OPENAI|ANTHROPIC|OPENROUTER|BEDROCK|AWS|GOOGLE|GEMINI|VERTEX|AZURE)_|_PROXY$/i,
  apply(forge) {
    for (const name of keyVariables(forge.setting(PROVIDERS))) forge.addSecret(name);
    const text = z.string();
    const notice = z.string();
    forge.addEvent("model_call", ModelCall);
    forge.addEvent(
      "model_retry",
      z
        .object({ model: text, ms: z.number(), notice })
        .describe("A call failed with a temporary error, and will be retried."),
    );
    forge.addEvent(
      "model_adapted",
      z
        .object({ model: text, change: text.optional(), notice: notice.optional() })
        .describe("Requests were changed to suit a model: a setting that it refuses, or another limit."),
    );
    forge.addEvent(
      "model_answer_unusable",
      z.object({ role: text, fault: text, answer: text }).describe("A structured answer did not fit its schema."),
    );
    forge.addEvent(
      "prompt_shortened",
      z
        .object({ role: text, before: z.number(), after: z.number(), notice })
        .describe("A prompt's longest sections were cut to fit the model. The sizes are estimated tokens."),
    );
    forge.addEvent("recording_failed", z.object({ notice }).describe("A call to a model could not be recorded."));
    forge.addEvent(
      "usage_limit_pause",
      z.object({ until: text, notice }).describe("All work with models waits for a usage limit to reset."),
    );

    const costs = createCosts(forge);
    let loaded: Promise<ModelGateway> | undefined;
    const gateway = () => {
      loaded ??= import("./models.js").then(({ ModelGateway }) => new ModelGateway(forge, costs));
      return loaded;
    };
    forge.provide("costs", () => costs);
    forge.provide("models", gateway);
    forge.provide("recordings", async () => new (await import("./recordings.js")).FileRecordings(forge));
    forge.onStart(async () => (await gateway()).startRun());
    forge.addCommand({
      name: "costs",
      description: "Show tokens and dollars by epic, role and model",
      options: [
        { flags: "--by <dimension>", description: "only epic, role, model or hour" },
        { flags: "--epic <id>", description: "only this epic's calls" },
      ],
      run: async (call) => (await import("./costs-command.js")).showCosts(forge, call),
    });
  },
};

const tools: Plugin = {
  name: "tools",
  apiVersion: 1,
  description: "Collects the tools that plugins offer the built-in agent.",
  apply(forge) {
    const sources: Parameters<Tools["add"]>[0][] = [];
    forge.provide("tools", () => ({
      add: (source) => void sources.push(source),
      for: async (scope) => (await Promise.all(sources.map((source) => source(scope)))).flat(),
    }));
  },
};

export default [roles, models, tools];
