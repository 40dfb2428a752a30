// Offer only tools that read, and watch each call.
import { query } from "forge-agent/sdk";

const options = { tools: ["read_file", "list_files", "search"] };

for await (const message of query({ prompt: "Sum up README.md in one line.", options })) {
  if (message.type === "tool_use") console.log(`> ${message.name} ${JSON.stringify(message.arguments)}`);
  if (message.type === "result") console.log(message.result);
  if (message.type === "error") throw new Error(message.error);
}
