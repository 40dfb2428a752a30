import { AsyncLocalStorage } from "node:async_hooks";
import { setMaxListeners } from "node:events";
import { type Environment, UsageError } from "forge-agent";
import { Agent, EnvHttpProxyAgent, type RequestInit, fetch as undiciFetch } from "undici";

export type Fetch = typeof globalThis.fetch;

/** Node's own `fetch` gives up after 300 s of silence. Here each caller sets its deadline. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };
const LOCAL_HTTP = /^http:\/\/(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:\d+)?$/;

const listeners = new AsyncLocalStorage<(bytes: Uint8Array) => void>();

/** Calls `listener` with each chunk of each response to the requests that `start` makes. */
export const watchingResponses = <Result>(listener: (bytes: Uint8Array) => void, start: () => Result): Result =>
  listeners.run(listener, start);

/** A `fetch` that follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Plain HTTP to this machine needs no NO_PROXY. */
export function createFetch(env: Environment): Fetch {
  const direct = new Agent(NO_TIMEOUTS);
  const proxied = new EnvHttpProxyAgent({
    ...NO_TIMEOUTS,
    httpProxy: proxyUrl(env, "HTTP_PROXY"),
    httpsProxy: proxyUrl(env, "HTTPS_PROXY"),
    noProxy: env.no_proxy || env.NO_PROXY || "",
    // Many proxies allow CONNECT only to port 443.
    proxyTunnel: false,
  });
  return async (input, init) => {
    const url = new URL(`${input}`);
    const listener = listeners.getStore();
    const dispatcher = LOCAL_HTTP.test(url.origin) ? direct : proxied;
    // undici reads the signal's limit on listeners, and Node 20 throws where that is 0, as a run sets it.
    if (init?.signal) setMaxListeners(Infinity, init.signal);
    const response = await undiciFetch(url, { ...(init as RequestInit), dispatcher });
    const watched = new TransformStream<Uint8Array, Uint8Array>({
      transform(bytes, next) {
        listener?.(bytes);
        next.enqueue(bytes);
      },
    });
    const { status, statusText, headers } = response;
    const body = (response.body as ReadableStream<Uint8Array> | null)?.pipeThrough(watched);
    return new Response(body, { status, statusText, headers: [...headers] });
  };
}

/** As curl reads it: the lower-case name first, and the scheme is optional. */
function proxyUrl(env: Environment, name: string): string {
  const value = (env[name.toLowerCase()] || env[name])?.trim();
  if (!value) return "";
  const url = value.includes("://") ? value : `http://${value}`;
  // The value may hold a password, so it isn't shown.
  if (!URL.canParse(url) || !/^(https?|socks5?):/i.test(url))
    throw new UsageError(`${name} is not a proxy's address. Set it to one such as http://proxy.example.com:8080.`);
  return url;
}
