// Runs inside a private network, where it is the only way out. It decides nothing: it listens where Forge says, and
// passes each connection and each DNS query to Forge, as one HTTP/2 stream over its standard input and output.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect } from "node:http2";
import { createServer, type Server } from "node:net";
import { Duplex, pipeline } from "node:stream";
import { buffer, json } from "node:stream/consumers";

const WINDOW_BYTES = 2 ** 20;
const ignore = () => {};

const forge = connect("http://forge", {
  createConnection: () => Duplex.from({ readable: process.stdin, writable: process.stdout }),
  settings: { initialWindowSize: WINDOW_BYTES },
  maxSessionMemory: 1000,
});
forge.on("connect", () => forge.setLocalWindowSize(1000 * WINDOW_BYTES));
for (const event of ["close", "error"]) forge.on(event, () => process.exit());
process.stdin.on("end", () => process.exit());
const request = (path: string, headers = {}) => forge.request({ ":method": "POST", ":path": path, ...headers });

const dns = createSocket("udp4").on("message", (query, { port, address }) => {
  buffer(request("/dns").end(query))
    .then((answer) => dns.send(answer, port, address, ignore))
    .catch(ignore);
});
const hasDns = await once(dns.bind(53, "127.0.0.1"), "listening").then(Boolean, () => false);

async function listen(endpoint: string): Promise<Server | undefined> {
  const [host, port] = endpoint.split(" ");
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    pipeline(socket, request("/connect", { endpoint }), socket, ignore),
  );
  // A server of the sandbox's own may have the port already.
  return once(server.listen(Number(port), host), "listening").then(
    () => server,
    () => undefined,
  );
}

// Forge answers once it wants other endpoints. The next request tells it that they are open.
const servers = new Map<string, Server | undefined>();
for (;;) {
  const wanted = (await json(request("/endpoints", { pid: process.pid, dns: hasDns }).end())) as string[];
  for (const [endpoint, server] of servers) {
    if (wanted.includes(endpoint)) continue;
    server?.close();
    servers.delete(endpoint);
  }
  for (const endpoint of wanted) if (!servers.has(endpoint)) servers.set(endpoint, await listen(endpoint));
}
