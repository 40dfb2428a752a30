import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { TLSSocket } from "node:tls";
import { onTestFinished } from "vitest";
import { createAuthority } from "../../dist/plugins/isolation/network/certificates.js";
import { tempFolder } from "./project.ts";

/** A server on the loopback, until the test ends. `requests` holds the path of each that it got. */
export async function loopbackServer(handle = (_, response) => response.end("served"), host = "127.0.0.1") {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    handle(request, response);
  });
  await once(server.listen(0, host), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { server, port, url: `http://${host}:${port}`, requests };
}

/**
 * Stands in for every host beyond this machine: a company's proxy on the loopback, which answers each request itself.
 * With `env`, Forge goes through it, so nothing leaves the machine. `answer` gets the URL and the request, and gives a
 * body, or {status, headers, body}.
 */
export async function fakeInternet(answer = (url) => `from ${url.hostname}`) {
  const authority = await createAuthority();
  const certificate = join(tempFolder("tls"), "company.pem");
  writeFileSync(certificate, authority.certificate);
  const seen = [];
  const { server, url } = await loopbackServer(async (request, response) => {
    const asked = new URL(request.url, `${request.socket.encrypted ? "https" : "http"}://${request.headers.host}`);
    seen.push({ url: asked.href, host: asked.hostname, method: request.method, headers: request.headers });
    const given = (await answer(asked, request)) ?? { status: 404 };
    const { status = 200, headers = {}, body } = given.constructor === Object ? given : { body: given };
    response.writeHead(status, headers).end(body);
  });
  server.on("connect", async (request, socket) => {
    const { hostname, port } = new URL(`none://${request.url}`);
    const secureContext = await authority.contextFor(hostname);
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    const isSecure = port.endsWith("443");
    server.emit("connection", isSecure ? new TLSSocket(socket, { isServer: true, secureContext }) : socket);
  });
  const proxies = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].map((name) => [name, url]);
  const trust = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PIP_CERT"];
  const env = {
    ...Object.fromEntries([...proxies, ...trust.map((name) => [name, certificate])]),
    no_proxy: "",
    NO_PROXY: "",
  };
  return { env, url, seen, certificate, hosts: () => [...new Set(seen.map(({ host }) => host))] };
}
