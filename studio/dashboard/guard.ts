import type { IncomingMessage } from "node:http";
import { isSameSecret } from "forge-agent/kit";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const SAFETY_HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // With this, the browser itself refuses to turn a string into markup.
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

export const isChange = ({ method }: IncomingMessage): boolean => method !== "GET" && method !== "HEAD";

/** The URL of a request that may be answered. Any site open in the user's browser can send one to this port. */
export function admit(request: IncomingMessage, token: string): URL {
  const { host = "", origin, authorization } = request.headers;
  const own = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${request.socket.localPort}`));
  const site = own.find((one) => one.host === host.toLowerCase());
  if (!site) throw new Refusal(403, "The dashboard answers only at 127.0.0.1 or localhost, on its own port.");
  if (origin !== undefined && origin !== site.origin) throw new Refusal(403, "The dashboard answers no other site.");
  if (!request.url?.startsWith("/")) throw new Refusal(400, "Ask for a path that starts with a slash.");
  const url = new URL(site.origin + request.url);
  const given = authorization?.replace(/^Bearer /i, "") ?? url.searchParams.get("token") ?? "";
  if (isChange(request) && !isSameSecret(given, token))
    throw new Refusal(403, "A change needs the token. Open the URL that Forge printed when this dashboard started.");
  return url;
}
