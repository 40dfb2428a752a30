import { existsSync, readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { deepMerge, type Forge, findYaml, readDocument, UsageError, validate } from "forge-agent";
import { FORGE_FOLDER } from "forge-agent/kit";
import { AGENTS, RoleFields } from "./settings.js";

export type RoleDefinition = RoleFields & Required<Pick<RoleFields, "model" | "prompt">>;

export interface Roles {
  /**
   * Forge's studio/agents/ROLE.yaml, under the project's, under the config's `agents.ROLE`.
   * `builds`: a role with no file of Forge's starts from the worker's. `small`: ROLE-small goes over each layer.
   */
  get(role: string, options?: { builds?: boolean; small?: boolean }): RoleDefinition;
  /** Reads the project's files now, so that a fault in one shows before any work does. */
  readAll(): void;
}

const FOLDER = "studio/agents";

export function createRoles(forge: Pick<Forge, "home" | "setting">): Roles {
  // Read once, so that nothing that lands during a run changes the prompts that judge it.
  const files = new Map<string, RoleFields | undefined>();
  const read = (top: string, role: string) => {
    const file = join(top, FOLDER, `${role}.yaml`);
    if (!files.has(file)) {
      const found = findYaml(file);
      files.set(file, existsSync(found) ? validate(readDocument(found), RoleFields) : undefined);
    }
    return files.get(file);
  };
  const sources = [
    (role: string) => read(FORGE_FOLDER, role),
    (role: string) => read(forge.home, role),
    (role: string) => forge.setting(AGENTS)[role],
  ];
  const fieldsOf = (role: string, builds: boolean, small: boolean, trail: string[]): RoleFields => {
    if (trail.includes(role))
      throw new UsageError(`The roles ${[...trail, role].join(" -> ")} extend each other. Remove one \`extends\`.`);
    const layers = sources.flatMap((source) => [source(role), small ? source(`${role}-small`) : undefined]);
    const own = layers.reduce<unknown>(deepMerge, {}) as RoleFields;
    const parent = own.extends ?? (builds && !read(FORGE_FOLDER, role) ? "worker" : undefined);
    return { ...(parent && fieldsOf(parent, false, small, [...trail, role])), ...own };
  };
  return {
    get(role, { builds = false, small = false } = {}) {
      const { model = "primary", prompt = "", ...fields } = fieldsOf(role, builds, small, []);
      return { ...fields, model, prompt: prompt.trim() };
    },
    readAll() {
      const folder = join(forge.home, FOLDER);
      const own = existsSync(folder) ? readdirSync(folder).filter((name) => /\.ya?ml$/.test(name)) : [];
      for (const role of [...own.map((name) => parse(name).name), ...Object.keys(forge.setting(AGENTS))])
        fieldsOf(role, false, false, []);
    },
  };
}

/** Its first line names the role, which is how a scripted or recorded model tells the roles apart. */
export const systemPrompt = (role: string, prompt: string): string => `You are Forge's ${role}.\n\n${prompt}`.trim();

/** A rendered prompt, less the role's own, which a model gets as its system prompt. */
export const withoutRolePrompt = (rendered: string, { prompt }: RoleDefinition): string =>
  rendered.replace(prompt, "").trim() || rendered;
