import { EventEmitter, once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import type { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Unavailable } from "forge-agent";
import { createQueue } from "#kernel";
import { type Host, LOCALHOST, normalizeHost, type Target } from "./hosts.js";

export const RELAY_PROGRAM = fileURLToPath(new URL("./relay.js", import.meta.url));
const WINDOW_BYTES = 2 ** 20;
const MAX_ADDRESSES = 60_000;

/** The relay program, running in a network that has only a loopback. */
export interface Relay {
  /** Its standard input and output. */
  stream: Duplex;
  /** How a command joins its network. Default: its process id. */
  id?: string;
  /** Resolves to its error output when it exits. */
  ended: Promise<string>;
  stop(): Promise<unknown>;
}

/** What decides about a private network's traffic. */
export interface TrafficHandler {
  /** Returns the ports to open for a name, `loopback` if it means the sandbox itself, or undefined to refuse it. */
  lookUp(name: string): Promise<number[] | "loopback" | undefined>;
  connect(socket: Duplex, target: Target): void;
}

/**
 * A network with no route out. A name that is allowed resolves to a loopback address of its own, where the relay
 * listens. So every client works as it is, with no proxy setting.
 */
export class PrivateNetwork {
  id = "";
  /** False if the system doesn't let the relay listen on port 53. */
  hasDns = false;
  isAlive = true;
  private handler?: TrafficHandler;
  private exposed: Target[] = [];
  private readonly names = new Map<string, { address: string; ports: number[] }>();
  private readonly connections = new Set<Duplex>();
  private readonly events = new EventEmitter();
  private readonly enqueue = createQueue(1);
  private waiting?: ServerHttp2Stream;
  private listening = "[]";

  static async open(relay: Relay): Promise<PrivateNetwork> {
    const network = new PrivateNetwork(relay);
    await network.ready();
    return network;
  }

  private constructor(readonly relay: Relay) {
    createServer({ settings: { initialWindowSize: WINDOW_BYTES }, maxSessionMemory: 1000 })
      .on("session", (session) => session.setLocalWindowSize(1000 * WINDOW_BYTES))
      .on("stream", (stream: ServerHttp2Stream, headers) => this.serve(stream, headers))
      .emit("connection", relay.stream);
    void relay.ended.then((stderr) => {
      this.isAlive = false;
      const error = new Unavailable(`The sandbox's network did not start, or was lost: ${stderr.trim()}`);
      if (this.events.listenerCount("error") > 0) this.events.emit("error", error);
    });
  }

  attach(handler: TrafficHandler): void {
    this.handler = handler;
  }

  /** Opens these ports of the machine's loopback at the same addresses inside, and closes those opened before. */
  expose(targets: Target[]): Promise<void> {
    this.exposed = targets;
    return this.sync();
  }

  /** Ends every connection, and readies the network for another site. */
  async detach(): Promise<void> {
    this.handler = undefined;
    this.names.clear();
    for (const connection of this.connections) connection.destroy();
    await this.expose([]);
  }

  private async ready(): Promise<ServerHttp2Stream> {
    if (!this.isAlive) throw new Unavailable("The sandbox's network was lost.");
    if (this.waiting) return this.waiting;
    // An idle relay doesn't keep Forge from ending, but one that is waited for must.
    const keepAlive = setInterval(() => {}, 60_000);
    const [request] = await once(this.events, "ready").finally(() => clearInterval(keepAlive));
    return request;
  }

  private sync(): Promise<void> {
    return this.enqueue(async () => {
      const addressesOf = ({ host }: Host) => (host === LOCALHOST ? ["127.0.0.1", "::1"] : [host]);
      const endpoints = JSON.stringify([
        ...this.exposed.flatMap((target) => addressesOf(target).map((address) => `${address} ${target.port}`)),
        ...[...this.names.values()].flatMap(({ address, ports }) => ports.map((port) => `${address} ${port}`)),
      ]);
      if (endpoints === this.listening) return;
      const request = await this.ready();
      this.waiting = undefined;
      this.listening = endpoints;
      request.end(endpoints);
      await this.ready();
    });
  }

  private serve(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
    stream.on("error", () => {});
    if (stream.destroyed) return;
    stream.respond();
    if (headers[":path"] === "/endpoints") {
      this.id = this.relay.id ?? `${headers.pid}`;
      this.hasDns = headers.dns === "true";
      this.waiting = stream.resume();
      this.events.emit("ready", stream);
    } else if (headers[":path"] === "/dns") {
      buffer(stream.iterator({ destroyOnReturn: false }))
        .then(async (query) => stream.end(await this.answer(query)))
        .catch(() => stream.destroy());
    } else if (this.handler) {
      const [address = "", port] = `${headers.endpoint}`.split(" ");
      const name = [...this.names].find(([, entry]) => entry.address === address)?.[0];
      this.connections.add(stream.on("close", () => this.connections.delete(stream)));
      this.handler.connect(stream, { host: name ?? normalizeHost(address), port: Number(port) });
    } else stream.destroy();
  }

  private async answer(query: Buffer): Promise<Buffer> {
    const { default: dns } = await import("dns-packet");
    const { id, questions = [] } = dns.decode(query);
    const [{ name = "", type = "" } = {}] = questions;
    const address = await this.assignAddress(normalizeHost(name));
    const NXDOMAIN = 3;
    return dns.encode({
      type: "response",
      id,
      flags: dns.RECURSION_DESIRED | dns.RECURSION_AVAILABLE | (address ? 0 : NXDOMAIN),
      questions,
      answers: address && type === "A" ? [{ type, name, ttl: 0, data: address }] : [],
    });
  }

  private async assignAddress(name: string): Promise<string | undefined> {
    const { handler } = this;
    const ports = await handler?.lookUp(name);
    if (ports === "loopback") return "127.0.0.1";
    const count = this.names.size + 1;
    if (!ports || handler !== this.handler || count > MAX_ADDRESSES) return undefined;
    const address = this.names.get(name)?.address ?? `127.77.${count >> 8}.${count & 255}`;
    this.names.set(name, { address, ports });
    await this.sync();
    return address;
  }
}

/** Starting a relay takes longer than most commands do, so a network serves one site after another. */
export class NetworkPool {
  private readonly idle: Promise<PrivateNetwork | undefined>[] = [];
  private readonly relays: Promise<Relay>[] = [];

  constructor(private readonly startRelay: () => Promise<Relay>) {}

  async take(): Promise<PrivateNetwork> {
    while (this.idle.length > 0) {
      const network = await this.idle.pop();
      if (network?.isAlive) return network;
    }
    const relay = this.startRelay();
    this.relays.push(relay);
    return PrivateNetwork.open(await relay);
  }

  release(network: PrivateNetwork): void {
    this.idle.push(
      network.detach().then(
        () => network,
        () => undefined,
      ),
    );
  }

  close(): Promise<unknown> {
    return Promise.allSettled(this.relays.map(async (relay) => (await relay).stop()));
  }
}
