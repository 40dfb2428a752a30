import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { setImmediate } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { isSameSecret } from "#shared";
import type { ContextTool } from "./tools.js";

const NAME = "forge";
const { version } = createRequire(import.meta.url)("forge-agent/package.json");

function createMcpServer(tools: readonly ContextTool[]): McpServer {
  const server = new McpServer({ name: NAME, version });
  for (const { name, description, input, readOnly, run } of tools)
    server.registerTool(
      name,
      { description, inputSchema: input, annotations: { readOnlyHint: readOnly } },
      async (given) => ({
        content: [{ type: "text", text: await run(given) }],
      }),
    );
  return server;
}

/** Listens on loopback until `closed`, for whoever has the headers. */
export async function serveOverHttp(tools: readonly ContextTool[], closed: AbortSignal) {
  closed.throwIfAborted();
  const expected = `Bearer ${randomUUID()}`;
  const listener = createServer(async (request, response) => {
    if (!isSameSecret(request.headers.authorization ?? "", expected)) return void response.writeHead(401).end();
    // The server never speaks first, so it keeps no session and no stream.
    if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();
    const server = createMcpServer(tools);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.on("close", () => void server.close());
    await server
      .connect(transport)
      .then(() => transport.handleRequest(request, response))
      .catch(() => response.destroy());
  }).listen({ host: "127.0.0.1", port: 0, signal: closed });
  closed.addEventListener("abort", () => listener.closeAllConnections(), { once: true });
  await once(listener, "listening", { signal: closed });
  const { port } = listener.address() as AddressInfo;
  return { name: NAME, url: `http://127.0.0.1:${port}/mcp`, headers: { Authorization: expected } };
}

/** Serves on standard input and output until the client leaves. What it had asked for is answered first. */
export async function serveOverStdio(tools: readonly ContextTool[], signal: AbortSignal): Promise<void> {
  const calls = new Set<Promise<unknown>>();
  const tracked =
    (run: ContextTool["run"]): ContextTool["run"] =>
    (input) => {
      const call = run(input);
      calls.add(call);
      return call.finally(() => calls.delete(call));
    };
  const server = createMcpServer(tools.map((tool) => ({ ...tool, run: tracked(tool.run) })));
  await server.connect(new StdioServerTransport());
  await once(process.stdin, "end", { signal }).catch(() => {});
  do await Promise.allSettled([...calls, setImmediate()]).then(() => setImmediate());
  while (calls.size > 0);
  await server.close();
}
