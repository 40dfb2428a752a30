// The server that ../mcp-servers.mjs starts.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const stock = new Map([["bolts", 42]]);
const server = new McpServer({ name: "stock", version: "1.0.0" });
server.registerTool(
  "count",
  { description: "Says how many of an item are in stock.", inputSchema: { item: z.string() } },
  ({ item }) => ({ content: [{ type: "text", text: `${stock.get(item) ?? 0} ${item}` }] }),
);
await server.connect(new StdioServerTransport());
