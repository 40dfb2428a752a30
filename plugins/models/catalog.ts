import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Forge, UsageError } from "forge-agent";
import { z } from "zod";
import { findYaml, readDocument, validate } from "#config";
import type { Permission } from "#kernel";
import type { ModelAlias } from "#shared";

export const MODELS_FILE = "studio/models.yaml";

const ModelId = z.string().regex(/^[^/\s]+\/\S+$/, "must be provider/model, such as openai/NAME or anthropic/NAME");
const dollars = z.number().nonnegative();

/** Dollars for a million tokens. */
const Rate = z.strictObject({
  input: dollars,
  output: dollars.default(0),
  cache_read: dollars.optional(),
  cache_write: dollars.optional(),
});
export type Rate = z.infer<typeof Rate>;

const ModelsFile = z.strictObject({
  primary: ModelId.optional(),
  secondary: ModelId.optional(),
  reasoning: ModelId.optional(),
  embedding: ModelId.optional(),
  rates: z.record(z.string(), Rate).default({}),
  context_windows: z.record(z.string(), z.number().int().min(1024)).default({}),
});
export type Catalog = z.infer<typeof ModelsFile>;
export const ALIASES = ["primary", "secondary", "reasoning", "embedding"] as const;

export function readCatalog({ home, env }: Pick<Forge, "home" | "env">): Catalog {
  const file = findYaml(join(home, MODELS_FILE));
  const catalog = validate(existsSync(file) ? readDocument(file) : { file, data: {} }, ModelsFile);
  const primary = env.FORGE_MODEL?.trim() || catalog.primary;
  const issue = ModelId.optional().safeParse(primary).error?.issues[0];
  if (issue) throw new UsageError(`FORGE_MODEL is "${primary}", and ${issue.message}.`);
  return { ...catalog, primary };
}

/** An absent chat alias means `primary`. */
export const modelIdOf = (catalog: Catalog, alias: ModelAlias): string | undefined =>
  catalog[alias] ?? (alias === "embedding" ? undefined : catalog.primary);

/** The file names no server. But a cloud login works with no key set for Forge, and an id can steer a request's path. */
export function findCloudModels(home: string): Permission[] {
  let catalog: Catalog;
  try {
    catalog = readCatalog({ home, env: {} });
  } catch {
    // The fault is reported when a model is first needed.
    return [];
  }
  const ids = ALIASES.flatMap((alias) => catalog[alias] ?? []).filter((id) =>
    /^(bedrock|vertex)\/|\.\.|[%?#\\]/.test(id),
  );
  if (ids.length === 0) return [];
  const files = [findYaml(join(home, MODELS_FILE))];
  return [{ name: MODELS_FILE, why: "calls these models with your cloud login", value: ids, files }];
}
