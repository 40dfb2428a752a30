import { createRequire } from "node:module";
import type * as GenaiPrices from "@pydantic/genai-prices";
import type { Rate } from "./catalog.js";
import type { ProviderFields } from "./settings.js";

export type Tokens = Record<"input_tokens" | "output_tokens" | "cache_read_tokens" | "cache_write_tokens", number>;

/** For a model with no known price. It is above that of the usual top models, so that the budget errs early. */
export const FALLBACK_RATE = { input: 15, output: 75, cache_read: 1.5, cache_write: 18.75 };

/** `input_tokens` includes the two cache counts. Each token is priced once. */
export function priceAt(tokens: Tokens, { input, output, cache_read = input, cache_write = input }: Rate): number {
  const { input_tokens, output_tokens, cache_read_tokens: read, cache_write_tokens: written } = tokens;
  const fresh = Math.max(0, input_tokens - read - written);
  return (fresh * input + read * cache_read + written * cache_write + output_tokens * output) / 1e6;
}

/** A model's entry in the catalogue, which is the data that ships with @pydantic/genai-prices. */
export interface Listing {
  contextWindow?: number;
  deprecated: boolean;
  price(tokens: Tokens): number;
}

/** Loaded at first use, since it holds half a megabyte of data. */
const library = (): typeof GenaiPrices => createRequire(import.meta.url)("@pydantic/genai-prices");

/** Whether the URL is that of a hosted provider that the catalogue knows. */
export const isHosted = (url?: string): boolean => library().findProvider({ providerApiUrl: url }) !== undefined;

/** Looks under the server's host, then the provider's name, then the model's maker, whose price a gateway passes on. */
export function findListing(id: string, { url, type }: ProviderFields = {}): Listing | undefined {
  const { calcPrice } = library();
  const [provider = "", ...rest] = id.split("/");
  const model = rest.join("/") || id;
  const lookups: [string, GenaiPrices.PriceOptions | undefined][] = [
    [model, url ? { providerApiUrl: url } : undefined],
    [model, { providerId: type === "bedrock" ? type : provider }],
    [model.split("/").at(-1) ?? model, {}],
    // An external agent may report a Bedrock id under its maker's name.
    [model, { providerId: "bedrock" }],
  ];
  for (const [name, options] of lookups) {
    const found = options && calcPrice({ input_tokens: 1000 }, name, options);
    // A model that is free in one place isn't free in another, and some entries have no price for tokens.
    if (!found?.total_price) continue;
    return {
      contextWindow: found.model.context_window,
      deprecated: found.model.deprecated ?? false,
      price({ input_tokens, output_tokens, cache_read_tokens, cache_write_tokens }) {
        // The library refuses counts that don't add up, which some servers report.
        const input = Math.max(input_tokens, cache_read_tokens + cache_write_tokens);
        const usage = { input_tokens: input, output_tokens, cache_read_tokens, cache_write_tokens };
        return calcPrice(usage, name, options)?.total_price ?? priceAt(usage, FALLBACK_RATE);
      },
    };
  }
  return undefined;
}
