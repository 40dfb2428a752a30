import { setTimeout as sleep } from "node:timers/promises";
import { type Environment, Unavailable } from "forge-agent";
import { LRUCache } from "lru-cache";
import { createFetch, shorten } from "#shared";
import type { HostKind } from "./settings.js";

const TIMEOUT_MS = 60_000;
const MAX_TRIES = 3;
/** For a longer rate limit, the request fails, and so does each later one until the limit ends. */
const LONGEST_WAIT_MS = 120_000;
const DEFAULT_LIMIT_MS = 60_000;
const CACHE_BYTES = 20_000_000;

/** The host answered with an error status. */
class HostRefused extends Unavailable {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `catch`: gives `value` if the host refused with one of the statuses. */
export const onStatus =
  <Value>(statuses: number[], value: Value) =>
  (error: unknown): Value => {
    if (error instanceof HostRefused && statuses.includes(error.status)) return value;
    throw error;
  };

interface Answer {
  status: number;
  headers: Headers;
  text: string;
}

/** How long a rate limit lasts, if the answer reports one. GitHub sends its limits as 403 too. */
function rateLimitMs({ status, headers, text }: Answer): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const seconds = Number.parseInt(headers.get("retry-after") ?? "", 10);
  if (seconds >= 0) return seconds * 1000;
  const reset = Number(headers.get("x-ratelimit-reset"));
  if (reset && headers.get("x-ratelimit-remaining") === "0") return Math.max(reset * 1000 - Date.now(), 0) + 1000;
  return status === 429 || /\bsecondary rate\b/i.test(text) ? DEFAULT_LIMIT_MS : undefined;
}

/**
 * Creates the `fetch` under both hosts' clients. It waits out rate limits, and asks by ETag, which polling needs. The
 * clients' own retries aren't used: they repeat a failed POST, which can post a comment twice.
 */
export function createHostFetch(kind: HostKind, api: string, env: Environment, signal: AbortSignal): typeof fetch {
  const { title, setting, variables } = kind;
  const plainFetch = createFetch(env);
  const cache = new LRUCache<string, Answer>({ maxSize: CACHE_BYTES, sizeCalculation: ({ text }) => text.length + 1 });
  let limitedUntil = 0;

  async function send(url: URL, init: RequestInit): Promise<Answer> {
    const isRead = init.method === "GET";
    const known = isRead ? cache.get(url.href) : undefined;
    const headers = new Headers(init.headers);
    if (known) headers.set("if-none-match", known.headers.get("etag") ?? "");
    try {
      const deadline = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
      const response = await plainFetch(url, { ...init, headers: [...headers], signal: deadline });
      const answer = { status: response.status, headers: response.headers, text: await response.text() };
      if (isRead && response.ok && response.headers.has("etag")) cache.set(url.href, answer);
      return known && response.status === 304 ? known : answer;
    } catch (error) {
      const why = (error as Error).cause ?? (error as Error).message;
      throw new Unavailable(`${url.origin} can't be reached (${why}). Check the network, or ${setting.key}.api_url.`);
    }
  }

  async function waitOutRateLimit(): Promise<void> {
    const wait = limitedUntil - Date.now();
    if (wait > LONGEST_WAIT_MS)
      throw new Unavailable(`${title}'s rate limit lasts until ${new Date(limitedUntil).toISOString()}.`);
    if (wait > 0) await sleep(wait, undefined, { signal });
  }

  async function sendWithRetries(url: URL, init: RequestInit): Promise<Answer> {
    for (let tries = 1; ; tries++) {
      await waitOutRateLimit();
      const answer = await send(url, init);
      const limit = rateLimitMs(answer);
      if (limit !== undefined) limitedUntil = Date.now() + limit;
      const isWorthRepeating = limit !== undefined || (answer.status >= 500 && init.method === "GET");
      if (!isWorthRepeating) return answer;
      // Not a `HostRefused`, so that no caller takes a limit's 403 for a lack of rights.
      if (tries === MAX_TRIES) throw new Unavailable(describe(url, init, answer));
      if (limit === undefined) await sleep(tries * 500, undefined, { signal });
    }
  }

  const describe = (url: URL, { method }: RequestInit, { status, text }: Answer) =>
    `${title} answered ${status} to ${method} ${url.pathname}: ${shorten(text, 400)}`;

  return async (input, init = {}) => {
    const url = new URL(`${input}`);
    if (url.origin !== new URL(api).origin)
      throw new Unavailable(`${title} named a next page at ${url.origin}, where the token doesn't go.`);
    const answer = await sendWithRetries(url, init);
    const { status, headers, text } = answer;
    if (status >= 300) {
      const advice = [401, 403, 404].includes(status)
        ? ` Check ${variables.tokens[0]} and its rights to this repository.`
        : "";
      throw new HostRefused(status, describe(url, init, answer) + advice);
    }
    if (!/json|text\/plain|octet-stream/.test(headers.get("content-type") ?? ""))
      throw new Unavailable(`${describe(url, init, answer)} That is not its API. Check ${setting.key}.api_url.`);
    // Octokit reads `url` to find the next page.
    return Object.defineProperty(new Response(text || null, { status, headers }), "url", { value: url.href });
  };
}
