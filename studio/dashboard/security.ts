import { hash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isSameSecret } from "#shared";
import { IMPORT_MAP } from "./scripts.js";

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const SECURITY_HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    `script-src 'self' 'sha256-${hash("sha256", IMPORT_MAP, "base64")}'`,
    ...["style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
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

export const isMutation = ({ method }: IncomingMessage): boolean => method !== "GET" && method !== "HEAD";

/** A request that may be answered. One with no token can only read. */
export interface Authorized {
  url: URL;
  hasToken: boolean;
}

/** Throws if a request isn't allowed. Any site open in the browser can reach this port. */
export function authorize(request: IncomingMessage, token: string): Authorized {
  const { host = "", origin, authorization } = request.headers;
  const own = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${request.socket.localPort}`));
  const site = own.find((one) => one.host === host.toLowerCase());
  if (!site)
    throw new HttpError(403, "The dashboard accepts requests only at 127.0.0.1 or localhost, on its own port.");
  if (origin !== undefined && origin !== site.origin)
    throw new HttpError(403, "The dashboard doesn't accept requests from other sites.");
  if (!request.url?.startsWith("/")) throw new HttpError(400, "The path must start with a slash.");
  const url = new URL(site.origin + request.url);
  const given = authorization?.replace(/^Bearer /i, "") ?? url.searchParams.get("token") ?? "";
  const hasToken = isSameSecret(given, token);
  if (isMutation(request) && !hasToken)
    throw new HttpError(
      403,
      "This action needs the token. Open the URL that Forge printed when this dashboard started.",
    );
  return { url, hasToken };
}
