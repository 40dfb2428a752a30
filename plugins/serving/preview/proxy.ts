import { once } from "node:events";
import { createServer, request as forward, type IncomingMessage } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { pipeline } from "node:stream";
import { messageOf, UsageError } from "forge-agent";
import { isSameSecret } from "forge-agent/api";
import { splice } from "./splice.js";

/** Where the app listens, as `http.request` takes it. */
export type Address = { socketPath: string } | { host: string; port: number };

const CHALLENGE = 'Basic realm="Forge preview", charset="UTF-8"';

/** Any user name will do. */
function hasPassword(password: string, { headers }: IncomingMessage): boolean {
  const given = Buffer.from(headers.authorization?.match(/^Basic (.*)/i)?.[1] ?? "", "base64").toString();
  return isSameSecret(given.slice(given.indexOf(":") + 1), password);
}

/** Leads a port on 127.0.0.1 to the app, WebSockets included, until `closed`. Gives the port. */
export async function startProxy(
  app: Address,
  { port = 0, password, closed }: { port?: number; password?: string; closed: AbortSignal },
): Promise<number> {
  const isAuthorized = (request: IncomingMessage) => password === undefined || hasPassword(password, request);
  const pass = ({ method, url: path, headers }: IncomingMessage) => {
    // The app is not to learn the password, and development servers refuse a tunnel's host name.
    const { authorization, host, ...others } = headers;
    const shared = { ...others, host: "localhost", "x-forwarded-host": host ?? "" };
    return forward({ ...app, method, path, agent: false, headers: password === undefined ? headers : shared });
  };
  const server = createServer((request, response) => {
    if (!isAuthorized(request)) return response.writeHead(401, { "www-authenticate": CHALLENGE }).end();
    const passed = pass(request)
      .on("response", (answer) =>
        pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => {}),
      )
      .on("error", () =>
        response.headersSent ? response.destroy() : response.writeHead(502).end("The app is down\n"),
      );
    response.on("close", () => passed.destroy());
    return request.pipe(passed);
  }).on("upgrade", (request, client, head) => {
    client.on("error", () => {});
    if (!isAuthorized(request))
      return client.end(`HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: ${CHALLENGE}\r\n\r\n`);
    return pass(request)
      .on("upgrade", ({ rawHeaders }, socket, first) => {
        const lines = rawHeaders.map((text, index) => (index % 2 ? `${text}\r\n` : `${text}: `));
        client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
        client.write(first);
        socket.write(head);
        splice(client, socket);
      })
      .on("response", () => client.destroy())
      .on("error", () => client.destroy())
      .end();
  });
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await once(server.listen({ port, host: "127.0.0.1", signal: closed }), "listening").catch((error: unknown) => {
    throw new UsageError(`Port ${port} can't be used (${messageOf(error)}). Give --port another.`);
  });
  closed.addEventListener("abort", () => {
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}
