import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, createServer as createListener } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { TLSSocket } from "node:tls";
import { messageOf } from "#kernel";
import type { RegistryCredential } from "#shared";
import type { Authority } from "./certificates.js";
import { credentialsAt, headersFor } from "./credentials.js";
import { formatHost, parseHost, type Target } from "./hosts.js";
import { isFromOwnUser } from "./peer.js";
import type { Upstream } from "./upstream.js";

/** These belong to one connection, or would have a server take a download for another kind of request. */
const NOT_FORWARDED =
  /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|host|http2-settings|x-.*method.*|x-(original|rewrite)-url)$/;
const ignore = () => {};

export interface GatewayOptions {
  upstream: Upstream;
  credentials: readonly RegistryCredential[];
  authority?: Authority;
  allows(target: Target): Promise<boolean>;
  /** A registry that Forge logged in to has sent a download to another host. */
  onRedirect(location: string): void;
}

const forwarded = (headers: IncomingHttpHeaders) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_FORWARDED.test(name)));

/**
 * Carries a site's connections to the hosts that it may reach, untouched. Only those to a registry with a credential
 * end here, so that Forge can add the credential. It is also an HTTP proxy.
 */
export class Gateway {
  private readonly server = createServer({ requestTimeout: 0 }, (request, response) => {
    this.forward(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`Forge could not reach the host: ${messageOf(error)}\n`);
    });
  });
  /** Other users of the machine share its loopback, and must not download with this user's credentials. */
  private readonly listener = createListener({ allowHalfOpen: true, noDelay: true }, (socket) => {
    if (this.options.credentials.length === 0 || isFromOwnUser(socket)) this.accept(socket);
    else socket.destroy();
  });
  private readonly origins = new WeakMap<object, string>();
  private readonly sockets = new Set<Duplex>();

  constructor(private readonly options: GatewayOptions) {
    this.server.on("connection", (socket) => this.track(socket));
    this.server.on("connect", ({ url = "" }, socket: Duplex, head: Buffer) => {
      const { host = "", port = 443 } = parseHost(url) ?? {};
      socket.unshift(head);
      this.connect(socket, { host, port }, (status) => socket.write(`HTTP/1.1 ${status}\r\n\r\n`));
    });
  }

  /** Serves as a proxy on the machine's loopback, and returns the port. */
  async listen(port = 0): Promise<number> {
    await once(this.listener.listen(port, "127.0.0.1").unref(), "listening");
    return (this.listener.address() as AddressInfo).port;
  }

  /** Serves as a proxy on one connection. */
  accept(socket: Duplex): void {
    this.server.emit("connection", socket);
  }

  connect(socket: Duplex, target: Target, answer: (status: string) => void = ignore): void {
    this.track(socket);
    const fail = (status: string) => {
      answer(status);
      socket.resume().end();
    };
    const tunnel = async () => {
      if (!(await this.options.allows(target))) return fail("403 Not in project.sandbox.hosts");
      const [credential] = credentialsAt(this.options.credentials, target);
      const remote = credential ? undefined : this.track(await this.options.upstream.dial(target));
      answer("200 Connected");
      if (remote) return void pipeline(socket, remote, socket, ignore);
      const isSecure = credential?.url.startsWith("https:");
      const secureContext = isSecure ? await this.options.authority?.contextFor(target.host) : undefined;
      const plain = secureContext ? new TLSSocket(socket as never, { isServer: true, secureContext }) : socket;
      this.origins.set(plain, new URL(credential?.url ?? "").origin);
      this.accept(plain);
    };
    tunnel().catch(() => fail("502 Bad Gateway"));
  }

  close(): void {
    this.listener.close();
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private track(socket: Duplex): Duplex {
    if (!this.sockets.has(socket)) socket.on("error", ignore).on("close", () => this.sockets.delete(socket));
    this.sockets.add(socket);
    return socket;
  }

  private async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { upstream, credentials, allows, onRedirect } = this.options;
    const { method = "GET", url: path = "" } = request;
    const url = new URL(path.startsWith("/") ? `${this.origins.get(request.socket)}${path}` : path);
    const { host = "", port = 0 } = parseHost(url.origin) ?? {};
    const target = { host, port };
    if (!(await allows(target))) return void response.writeHead(403).end(`${refusalMessage(formatHost(target))}\n`);
    const login = headersFor(credentialsAt(credentials, target), method, url);
    const disconnected = new AbortController();
    response.on("close", () => disconnected.abort());
    const hasBody = request.headers["content-length"] || request.headers["transfer-encoding"];
    const { statusCode, headers, body } = await upstream.request(target, url, {
      method,
      headers: { ...forwarded(request.headers), ...login },
      body: hasBody ? request : null,
      signal: disconnected.signal,
    });
    const responseHeaders = forwarded(headers);
    if (login) {
      // A session's cookie is as good as the credential, and an error may quote it.
      delete responseHeaders["set-cookie"];
      if (typeof headers.location === "string") onRedirect(new URL(headers.location, url).origin);
      if (statusCode >= 400) {
        await body.dump();
        return void response.writeHead(statusCode).end();
      }
    }
    pipeline(body, response.writeHead(statusCode, responseHeaders), ignore);
  }
}

export const refusalMessage = (host: string): string =>
  `The sandbox refused a connection to ${host}. To allow it, add "${host}" to project.sandbox.hosts.`;
