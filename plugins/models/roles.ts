import { existsSync, readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { type Forge, UsageError } from "forge-agent";
import type { Roles } from "forge-agent/api";
import { deepMerge, findYaml, readDocument, validate } from "#config";
import { FORGE_FOLDER } from "#kit";
import { AGENTS, RoleFields } from "./settings.js";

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
  const resolveFields = (role: string, builds: boolean, small: boolean, chain: string[]): RoleFields => {
    if (chain.includes(role))
      throw new UsageError(`The roles ${[...chain, role].join(" -> ")} extend each other. Remove one \`extends\`.`);
    const layers = sources.flatMap((source) => [source(role), small ? source(`${role}-small`) : undefined]);
    const own = layers.reduce<unknown>(deepMerge, {}) as RoleFields;
    const parent = own.extends ?? (builds && !read(FORGE_FOLDER, role) ? "worker" : undefined);
    return { ...(parent && resolveFields(parent, false, small, [...chain, role])), ...own };
  };
  return {
    get(role, { builds = false, small = false } = {}) {
      const { model = "primary", prompt = "", ...fields } = resolveFields(role, builds, small, []);
      return { ...fields, model, prompt: prompt.trim() };
    },
    readAll() {
      const folder = join(forge.home, FOLDER);
      const own = existsSync(folder) ? readdirSync(folder).filter((name) => /\.ya?ml$/.test(name)) : [];
      for (const role of [...own.map((name) => parse(name).name), ...Object.keys(forge.setting(AGENTS))])
        resolveFields(role, false, false, []);
    },
  };
}
