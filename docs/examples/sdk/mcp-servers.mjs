// Give the agent the tools of an MCP server, for this call alone.
import { fileURLToPath } from "node:url";
import { query } from "forge-agent/sdk";

const script = fileURLToPath(new URL("servers/stock.mjs", import.meta.url));
const options = {
  // The script lies outside the project, where the sandbox may not see it.
  mcpServers: { stock: { command: "node", args: [script], isolated: false } },
  tools: ["mcp__stock"],
};

for await (const message of query({ prompt: "How many bolts are in stock?", options })) {
  if (message.type === "tool_use") console.log(`> ${message.name}`);
  if (message.type === "result") console.log(message.result);
  if (message.type === "error") throw new Error(message.error);
}
