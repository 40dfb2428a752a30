import type { LanguageModelUsage } from "ai";
import { z } from "zod";
import { anySignal } from "#kernel";
import type { Endpoint } from "./endpoints.js";
import type { Fetch } from "./watch-responses.js";

const LIST_SECONDS = 5;
/** What Ollama gives a model on most machines, for a version that doesn't say. */
const DEFAULT_WINDOW = 4096;
const MIN_WINDOW = 2048;

const LoadedModels = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number().default(DEFAULT_WINDOW) })),
});

/**
 * The context window that Ollama has given a model, or undefined for any other server. Ollama drops what doesn't fit
 * with no error, and picks the size only as it loads the model. Rejects if the server can't be reached.
 */
export async function fetchOllamaWindow(
  { url = "", key, model, stall_seconds }: Endpoint,
  fetch: Fetch,
  signal: AbortSignal,
): Promise<number | undefined> {
  const root = url.match(/^(.*)\/v1\/?$/)?.[1];
  if (!root) return undefined;
  const request = async (path: string, seconds: number, body?: object): Promise<unknown> => {
    const response = await fetch(`${root}/api/${path}`, {
      method: body ? "POST" : "GET",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      signal: anySignal(signal, AbortSignal.timeout(Math.ceil(seconds * 1000))),
    });
    return response.json().catch(() => undefined);
  };
  const list = async () => LoadedModels.safeParse(await request("ps", LIST_SECONDS)).data?.models;
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const isWanted = ({ name }: { name: string }) => names.includes(name.toLowerCase());

  const loaded = await list();
  if (!loaded) return undefined;
  if (loaded.some(isWanted)) return loaded.find(isWanted)?.context_length;
  // With no prompt, this only loads the model.
  await request("generate", stall_seconds, { model });
  return (await list())?.find(isWanted)?.context_length;
}

/** Behind a gateway, Ollama can't be asked. A prompt that it cut shows as a count of exactly its window, a power of two. */
export function truncatedTo(
  { inputTokens = 0, inputTokenDetails }: LanguageModelUsage,
  sent: number,
): number | undefined {
  const isWindow = inputTokens >= MIN_WINDOW && Number.isInteger(Math.log2(inputTokens));
  return isWindow && !inputTokenDetails.cacheReadTokens && sent > 1.25 * inputTokens ? inputTokens : undefined;
}
