import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { PassThrough } from "node:stream";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { clip, type Forge, type ProcessResult, type RunOptions, runProcess, Unavailable } from "forge-agent";
import type { Tool } from "forge-agent/api";
import { digest, messageOf } from "#kernel";
import { createFetch, type McpServer, type ToolScope } from "#shared";
import type { McpServers } from "./servers.js";

const CALL_TIMEOUT_MS = 300_000;
const MAX_NAME_LENGTH = 64;

/** Connects to each server for the length of one conversation. One that doesn't start doesn't count as a failed attempt. */
export async function connectMcpTools(forge: Forge, servers: McpServers, scope: ToolScope): Promise<Tool[]> {
  const lists = Object.entries(servers).map(async ([name, server]) => {
    const output = { stderr: "" };
    try {
      return await listTools(name, await createTransport(forge, server, scope, output), scope.signal);
    } catch (error) {
      scope.signal.throwIfAborted();
      const why = `${messageOf(error)} ${clip(output.stderr, 800)}`.trim();
      throw new Unavailable(`The MCP server "${name}" did not start: ${why}\nFix or remove mcp_servers.${name}.`);
    }
  });
  return (await Promise.all(lists)).flat();
}

async function listTools(server: string, transport: Transport, signal: AbortSignal): Promise<Tool[]> {
  const client = new Client({ name: "forge", version: "1" });
  signal.addEventListener("abort", () => client.close().catch(() => {}), { once: true });
  await client.connect(transport);
  let page = client.getServerCapabilities()?.tools ? await client.listTools() : { tools: [] };
  const listed = page.tools;
  while (page.nextCursor) {
    page = await client.listTools({ cursor: page.nextCursor });
    listed.push(...page.tools);
  }
  return listed.map(({ name, description = "", inputSchema }) => ({
    name: qualifiedName(server, name),
    description,
    input: inputSchema,
    async run(input) {
      const call = { name, arguments: input as Record<string, unknown> };
      const result = (await client.callTool(call, undefined, { timeout: CALL_TIMEOUT_MS })) as CallToolResult;
      const text = result.content.map(textOf).join("\n") || JSON.stringify(result.structuredContent ?? {});
      if (result.isError) throw new Error(text);
      return text;
    },
  }));
}

function textOf(part: CallToolResult["content"][number]): string {
  if (part.type === "resource" && "text" in part.resource) return part.resource.text;
  return part.type === "text" ? part.text : part.type === "resource_link" ? part.uri : `[${part.type}, not shown]`;
}

/** In the form that every provider takes. */
function qualifiedName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`.replace(/[^\w-]/g, "_");
  return name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH - 8)}${digest(name).slice(0, 8)}` : name;
}

async function createTransport(
  forge: Forge,
  server: McpServer,
  { site, signal }: ToolScope,
  output: { stderr: string },
) {
  const expandVariables = (text: string) =>
    text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
      const value = forge.env[name] ?? fallback;
      if (value === undefined) throw new Error(`the variable ${name} is not set.`);
      return value;
    });
  const expandAll = (texts: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, expandVariables(text)]));

  if (server.url) {
    const Remote =
      server.type === "sse"
        ? (await import("@modelcontextprotocol/sdk/client/sse.js")).SSEClientTransport
        : (await import("@modelcontextprotocol/sdk/client/streamableHttp.js")).StreamableHTTPClientTransport;
    const fetch = createFetch(forge.env);
    return new Remote(new URL(expandVariables(server.url)), {
      fetch,
      requestInit: { headers: expandAll(server.headers) },
    });
  }
  const argv = [server.command ?? "", ...(server.args ?? [])].map(expandVariables);
  const env = expandAll(server.env);
  const sandbox = { readable: argv.filter((word) => isAbsolute(word) && existsSync(word)) };
  return createPipeTransport(output, (pipes) =>
    server.isolated === false
      ? runProcess(argv, { ...pipes, signal, cwd: forge.home, env: { ...site.outsideEnv, ...env } })
      : site.run(argv, { ...pipes, signal, env, sandbox }),
  );
}

/** The SDK's own stdio transport would start the server outside both the sandbox and Forge's process groups. */
function createPipeTransport(
  output: { stderr: string },
  run: (pipes: RunOptions) => Promise<ProcessResult>,
): Transport {
  const input = new PassThrough();
  const received = new ReadBuffer();
  const onOutput = (text: string, stream: string) => {
    if (stream === "stderr") return;
    for (const line of text.split(/(?<=\n)/)) {
      try {
        received.append(Buffer.from(line));
        const message = received.readMessage();
        if (message) transport.onmessage?.(message);
      } catch (error) {
        transport.onerror?.(error as Error);
      }
    }
  };
  const transport: Transport = {
    async start() {
      void run({ input, onOutput, outputLimit: 2000 })
        .then(({ stderr }) => stderr, messageOf)
        .then((stderr) => {
          output.stderr = stderr;
          transport.onclose?.();
        });
    },
    send: async (message) => void input.write(serializeMessage(message)),
    close: async () => void input.end(),
  };
  return transport;
}
