// Continue a conversation by its id. `continue: true` takes the last one in the folder.
import { query } from "forge-agent/sdk";

async function ask(prompt, options) {
  let result;
  for await (const message of query({ prompt, options })) {
    if (message.type === "error") throw new Error(message.error);
    if (message.type === "result") result = message;
  }
  return result;
}

const first = await ask("Remember the word marzipan.");
const second = await ask("Which word did I give you?", { resume: first.session_id });
console.log(second.result);
