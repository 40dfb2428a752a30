import { setMaxListeners } from "node:events";
import { type Environment, UsageError } from "forge-agent";
import type { Dispatcher, RequestInit } from "undici";

/** Node's own `fetch` gives up after 300 s of silence. Here each caller sets its deadline. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };
const LOCAL_HTTP = /^http:\/\/(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:\d+)?$/;

/**
 * Creates a `fetch` that follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Plain HTTP to this machine is never proxied.
 * It has no timeout of its own, so pass a `signal`.
 */
export function createFetch(env: Environment): typeof fetch {
  const proxyOptions = {
    ...NO_TIMEOUTS,
    httpProxy: proxyUrl(env, "HTTP_PROXY"),
    httpsProxy: proxyUrl(env, "HTTPS_PROXY"),
    noProxy: env.no_proxy || env.NO_PROXY || "",
    // Many proxies allow CONNECT only to port 443.
    proxyTunnel: false,
  };
  let direct: Dispatcher | undefined;
  let proxied: Dispatcher | undefined;
  return async (input, init) => {
    // Slow to load, and most commands make no request.
    const undici = await import("undici");
    direct ??= new undici.Agent(NO_TIMEOUTS);
    proxied ??= new undici.EnvHttpProxyAgent(proxyOptions);
    const url = new URL(`${input}`);
    const dispatcher = LOCAL_HTTP.test(url.origin) ? direct : proxied;
    // undici reads the signal's limit on listeners, and Node 20 throws if that is 0, as a run sets it.
    if (init?.signal) setMaxListeners(Infinity, init.signal);
    const { body, status, statusText, headers } = await undici.fetch(url, { ...(init as RequestInit), dispatcher });
    return new Response(body as ReadableStream<Uint8Array> | null, { status, statusText, headers: [...headers] });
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
