// Ask a question, and print the answer as it streams.
import { query } from "forge-agent/sdk";

for await (const message of query({ prompt: "What is 2 + 2?" })) {
  if (message.type === "assistant") process.stdout.write(message.content);
  if (message.type === "result") console.log(`\n${message.usage.output_tokens} tokens written`);
  if (message.type === "error") throw new Error(message.error);
}
