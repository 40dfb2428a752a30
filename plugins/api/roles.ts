import type { ModelAlias, ReasoningEffort } from "./models.js";

/** The `roles` service. */
export interface Roles {
  /**
   * Merges Forge's studio/agents/ROLE.yaml, the project's, and the config's `agents.ROLE`. The later ones win.
   * With `builds`, a role that Forge has no file for extends `worker`. With `small`, ROLE-small overrides each layer.
   */
  get(role: string, options?: { builds?: boolean; small?: boolean }): RoleDefinition;
  /** Reads all of the project's role files now, so that an error in one is reported before any work starts. */
  readAll(): void;
}

/** A role's prompt and model settings. The fields are those of `agents.ROLE` in the config. */
export interface RoleDefinition {
  model: Exclude<ModelAlias, "embedding">;
  prompt: string;
  ending?: string;
  extends?: string;
  temperature?: number;
  max_tokens?: number;
  reasoning_effort?: ReasoningEffort | "auto";
  max_turns?: number;
  json_mode?: boolean;
  read_code?: boolean;
}

/** Builds a role's system prompt. Its first line names the role, which lets a scripted model tell roles apart. */
export const systemPrompt = (role: string, prompt: string): string => `You are Forge's ${role}.\n\n${prompt}`.trim();

/** Removes the role's own prompt from a rendered prompt, because the model gets that part as its system prompt. */
export const withoutRolePrompt = (rendered: string, { prompt }: RoleDefinition): string =>
  rendered.replace(prompt, "").trim() || rendered;
