import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Forge, readDocument, UsageError, validate } from "forge-agent";
import { z } from "zod";

export const MODELS_FILE = "studio/models.yaml";
const DEFAULT_CONTEXT_WINDOW = 128_000;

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
export type Alias = "primary" | "secondary" | "reasoning" | "embedding";

export function readCatalog({ home, env }: Pick<Forge, "home" | "env">): Catalog {
  const file = join(home, MODELS_FILE);
  const catalog = validate(existsSync(file) ? readDocument(file) : { file, data: {} }, ModelsFile);
  const primary = env.FORGE_MODEL?.trim() || catalog.primary;
  const fault = ModelId.optional().safeParse(primary).error?.issues[0];
  if (fault) throw new UsageError(`FORGE_MODEL is "${primary}", and ${fault.message}.`);
  return { ...catalog, primary };
}

export function modelOf(catalog: Catalog, alias: Alias): { id: string; contextWindow: number } | undefined {
  const id = catalog[alias] ?? (alias === "embedding" ? undefined : catalog.primary);
  return id ? { id, contextWindow: catalog.context_windows[id] ?? DEFAULT_CONTEXT_WINDOW } : undefined;
}

/** `input_tokens` includes the two cache counts. Each token is priced once; an unknown rate is null, never 0. */
export function priceOf(
  tokens: Record<"input_tokens" | "output_tokens" | "cache_read_tokens" | "cache_write_tokens", number>,
  rate: Rate | undefined,
): number | null {
  if (!rate) return null;
  const { input, output, cache_read = input, cache_write = input } = rate;
  const { input_tokens, output_tokens, cache_read_tokens: read, cache_write_tokens: written } = tokens;
  const fresh = Math.max(0, input_tokens - read - written);
  return (fresh * input + read * cache_read + written * cache_write + output_tokens * output) / 1e6;
}
