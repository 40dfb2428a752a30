import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { Session } from "#internal";
import { createQueue, messageOf } from "#kernel";
import { CONTROL_ROUTES } from "./controls.js";
import { readEpicDetail } from "./detail.js";
import { DOCUMENT, ICON } from "./document.js";
import { readPulse } from "./pulse.js";
import { readScript } from "./scripts.js";
import { type Authorized, HttpError, isMutation } from "./security.js";
import { readDashboardState } from "./state.js";
import { STYLESHEET } from "./stylesheet.js";

interface HttpResponse {
  status: number;
  type: string;
  body: string;
}

const MAX_BODY_BYTES = 64 * 1024;

const file = (type: string, body: string): HttpResponse => ({ status: 200, type, body });
export const json = (value: unknown, status = 200): HttpResponse => ({
  status,
  type: "application/json",
  body: JSON.stringify(value),
});

const GET_ROUTES: Record<string, (session: Session, request: Authorized) => HttpResponse | Promise<HttpResponse>> = {
  "/": () => file("text/html", DOCUMENT),
  "/style.css": () => file("text/css", STYLESHEET),
  "/icon.svg": () => file("image/svg+xml", ICON),
  "/healthz": () => json({ ok: true }),
  "/readyz": readiness,
  "/api/pulse": async (session, { hasToken }) => json(await readPulse(session, hasToken)),
  "/api/state": async (session, { url }) => json(await readDashboardState(session, url.searchParams)),
  "/api/epic": async (session, { url, hasToken }) => json(await readEpicDetail(session, url.searchParams, hasToken)),
};

const POST_ROUTES = new Map(Object.entries(CONTROL_ROUTES).map(([name, route]) => [`/api/${name}`, route]));

/** Each change checks the state and then writes, so two at once could both pass their check. */
const oneAtATime = createQueue(1);

export async function handleRequest(
  session: Session,
  request: IncomingMessage,
  authorized: Authorized,
): Promise<HttpResponse> {
  const path = authorized.url.pathname;
  const read = GET_ROUTES[path];
  const change = POST_ROUTES.get(path);
  if (change && request.method === "POST") {
    if (request.headers["transfer-encoding"] || Number(request.headers["content-length"]) > MAX_BODY_BYTES)
      throw new HttpError(413, `Send at most ${MAX_BODY_BYTES} bytes, with a Content-Length.`);
    const body = await text(request);
    return oneAtATime(async () => json({ ok: true, ...((await change(session, body)) ?? {}) }));
  }
  if (read && !isMutation(request)) return read(session, authorized);
  if (read || change) throw new HttpError(405, `${path} takes ${read ? "GET" : "POST"}.`);
  const script = await readScript(path);
  if (!script) throw new HttpError(404, `There is nothing at ${path}.`);
  return file("text/javascript", script);
}

/** The server is ready if the journal, the backlog and the target branch can all be read. */
async function readiness(session: Session): Promise<HttpResponse> {
  try {
    session.backlog();
    await session.target();
    return json({ ready: true, engine: session.engine() ?? null });
  } catch (error) {
    return json({ ready: false, error: messageOf(error) }, 503);
  }
}
