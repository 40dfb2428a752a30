// Ask for an answer in a JSON Schema. Forge extracts the JSON; checking it is left to you.
import { query } from "forge-agent/sdk";

const schema = {
  type: "object",
  properties: { name: { type: "string" }, year: { type: "integer" } },
  required: ["name", "year"],
};
const options = { tools: [], outputFormat: { type: "json_schema", schema } };

for await (const message of query({ prompt: "Name a programming language and its first year.", options })) {
  if (message.type === "error") throw new Error(message.error);
  if (message.type !== "result") continue;
  const { name, year } = JSON.parse(message.result);
  console.log(`${name} dates from ${year}`);
}
