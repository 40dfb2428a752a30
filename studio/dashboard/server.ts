import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { UsageError } from "forge-agent";
import type { Session } from "#internal";
import { messageOf } from "#kernel";
import { handleRequest, json } from "./routes.js";
import { authorize, HttpError, SECURITY_HEADERS } from "./security.js";

export interface Dashboard {
  /** Includes the token. Without it, the page is read-only. */
  url: string;
  close(): Promise<void>;
}

const USUAL_PORT = 8420;
const ANY_PORT = 0;

/** Serves the dashboard on the loopback address. With no `port`, it takes the usual one, or else any that is free. */
export async function startDashboard(session: Session, { port }: { port?: number } = {}): Promise<Dashboard> {
  if (port !== undefined && (!Number.isInteger(port) || port < 0 || port > 65535))
    throw new UsageError(`The dashboard's port can't be ${port}. Choose one up to 65535, or 0 for any free port.`);
  // Outside a repository, fail now rather than at the first request.
  void session.forge.repository;
  const token = randomBytes(24).toString("base64url");
  const inFlight = new Set<Promise<void>>();
  const server = createServer((request, response) => {
    const handled = (async () => handleRequest(session, request, authorize(request, token)))()
      .catch((error: unknown) => json({ error: messageOf(error) }, statusFor(error)))
      .then(({ status, type, body }) => {
        response.writeHead(status, { ...SECURITY_HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
        inFlight.delete(handled);
      });
    inFlight.add(handled);
  });
  if (port === undefined) await listen(server, USUAL_PORT).catch(() => listen(server, ANY_PORT));
  else await listen(server, port);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      // The caller closes the journal next, so nothing may still be reading it.
      await Promise.all([closed, ...inFlight]);
    },
  };
}

async function listen(server: Server, port: number): Promise<void> {
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: NodeJS.ErrnoException) => {
    const why = error.code === "EADDRINUSE" ? "is in use" : `can't be opened (${error.code})`;
    throw new UsageError(`Port ${port} ${why}. Choose another, or leave out --port to take a free one.`);
  });
}

function statusFor(error: unknown): number {
  if (error instanceof HttpError) return error.status;
  return error instanceof UsageError ? 409 : 500;
}
