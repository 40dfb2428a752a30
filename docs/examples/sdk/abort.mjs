// Stop at the first words. Leaving the loop with `break` ends the processes too, and throws nothing.
import { ForgeAbortError, query } from "forge-agent/sdk";

const abortController = new AbortController();
try {
  for await (const message of query({ prompt: "Tell a very long story.", options: { abortController } })) {
    if (message.type === "assistant") abortController.abort();
    if (message.type === "error") throw new Error(message.error);
  }
} catch (error) {
  if (!(error instanceof ForgeAbortError)) throw error;
  console.log("Stopped, with no process left");
}
