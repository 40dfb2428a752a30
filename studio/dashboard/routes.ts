import { readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { messageOf, UsageError } from "forge-agent";
import { z } from "zod";
import type { Session } from "#internal";
import { parseJson } from "#kit";
import { approveEpic, rejectShownCommit } from "../epic-actions.js";
import { readEpicDetail } from "./detail.js";
import { DOCUMENT, ICON } from "./document.js";
import { HttpError, isMutation } from "./security.js";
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

const GET_ROUTES: Record<string, (session: Session, query: URLSearchParams) => HttpResponse | Promise<HttpResponse>> = {
  "/": () => file("text/html", DOCUMENT),
  "/style.css": () => file("text/css", STYLESHEET),
  "/icon.svg": () => file("image/svg+xml", ICON),
  "/healthz": () => json({ ok: true }),
  "/readyz": readiness,
  "/api/pulse": (session) => json({ seq: session.forge.journal.lastSeq, engine: session.engine() ?? null }),
  "/api/state": async (session) => json(await readDashboardState(session)),
  "/api/epic": async (session, query) => json(await readEpicDetail(session, query.get("id") ?? "")),
};

const Decision = z.object({ epic: z.string(), commit: z.string(), note: z.string().trim().optional() });

const POST_ROUTES: Record<string, (session: Session, body: string) => void> = {
  "/api/approve"(session, body) {
    const { epic, commit } = parseDecision(body);
    approveEpic(session, "dashboard", epic, commit);
  },
  "/api/reject"(session, body) {
    const { epic, commit, note } = parseDecision(body);
    rejectShownCommit(session, "dashboard", epic, commit, note);
  },
  "/api/pause": (session) => requestFromEngine(session, "run_paused"),
  "/api/resume": (session) => requestFromEngine(session, "run_resumed"),
};

export async function handleRequest(session: Session, request: IncomingMessage, url: URL): Promise<HttpResponse> {
  const path = url.pathname;
  const read = GET_ROUTES[path];
  const change = POST_ROUTES[path];
  if (change && request.method === "POST") {
    if (request.headers["transfer-encoding"] || Number(request.headers["content-length"]) > MAX_BODY_BYTES)
      throw new HttpError(413, `Send at most ${MAX_BODY_BYTES} bytes, with a Content-Length.`);
    change(session, await text(request));
    return json({ ok: true });
  }
  if (read && !isMutation(request)) return read(session, url.searchParams);
  if (read || change) throw new HttpError(405, `${path} takes ${read ? "GET" : "POST"}.`);
  const script =
    /^\/page\/[a-z-]+\.js$/.test(path) &&
    (await readFile(new URL(`.${path}`, import.meta.url), "utf8").catch(() => ""));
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

function parseDecision(body: string): z.infer<typeof Decision> {
  const { data } = Decision.safeParse(parseJson(body));
  if (!data) throw new HttpError(400, 'Send JSON with the "epic", and the "commit" that you reviewed.');
  return data;
}

function requestFromEngine(session: Session, type: "run_paused" | "run_resumed"): void {
  if (!session.engine()) throw new UsageError("No engine is running here. Start one with `forge run`.");
  session.request({ type }, "dashboard");
}
