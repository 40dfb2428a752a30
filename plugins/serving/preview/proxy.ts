import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { UsageError } from "forge-agent";
import { createProxyServer } from "http-proxy-3";
import { messageOf } from "#kernel";
import { isSameSecret } from "#shared";

/** Where the app listens, as `http.request` takes it. */
export type Address = { socketPath: string } | { host: string; port: number };

const CHALLENGE = 'Basic realm="Forge preview", charset="UTF-8"';

/** Any user name will do. */
function hasPassword(password: string, { headers }: IncomingMessage): boolean {
  const given = Buffer.from(headers.authorization?.match(/^Basic (.*)/i)?.[1] ?? "", "base64").toString();
  return isSameSecret(given.slice(given.indexOf(":") + 1), password);
}

/** Checks the password, if one is set, and rewrites the headers of a request that came through the tunnel. */
function authorize(request: IncomingMessage, password: string | undefined): boolean {
  if (password === undefined) return true;
  if (!hasPassword(password, request)) return false;
  // The app must not learn the password, and development servers reject a tunnel's host name.
  const { authorization, host, ...others } = request.headers;
  request.headers = { ...others, host: "localhost", "x-forwarded-host": host ?? "" };
  return true;
}

/** Proxies a port on 127.0.0.1 to the app, WebSockets included, until `closed`. Resolves to the port. */
export async function startProxy(
  app: Address,
  { port = 0, password, closed }: { port?: number; password?: string; closed: AbortSignal },
): Promise<number> {
  // The library wants a host and a port even for a socket, and Node then ignores them.
  const target = { host: "localhost", port: 80, ...app };
  // `toProxy` passes each path on unchanged.
  const proxy = createProxyServer({ target, toProxy: true, preserveHeaderKeyCase: true });
  proxy.on("proxyRes", (answer, _request, response) => answer.on("error", () => response.destroy()));

  const server = createServer((request, response) => {
    if (!authorize(request, password)) return response.writeHead(401, { "www-authenticate": CHALLENGE }).end();
    return proxy.web(request, response, {}, () => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end("The app is down\n");
    });
  });
  server.on("upgrade", (request, client, head) => {
    client.on("error", () => {});
    if (!authorize(request, password))
      return client.end(`HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: ${CHALLENGE}\r\n\r\n`);
    return proxy.ws(request, client, head, {}, () => client.destroy());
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
