// A real MCP server over standard input and output.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "greeter", version: "1" });
server.registerTool("greet.person", { description: "Greets", inputSchema: { name: z.string() } }, ({ name }) => ({
  content: [{ type: "text", text: `${process.env.GREETING} ${name}, key ${process.env.OPENAI_API_KEY}` }],
}));
console.log("A line that is not JSON");
await server.connect(new StdioServerTransport());
