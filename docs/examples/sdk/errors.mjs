// A failure that Forge reports is a message. A failure to start it, or to read it, is an exception.
import { ForgeBinaryNotFoundError, ForgeOutputParseError, ForgeProcessError, query } from "forge-agent/sdk";

async function attempt(options) {
  try {
    for await (const message of query({ prompt: "Hello", options }))
      if (message.type === "error") console.log(`Exit ${message.exitCode}: ${message.error}`);
  } catch (error) {
    if (error instanceof ForgeBinaryNotFoundError) console.log(`Not found: ${error.message}`);
    else if (error instanceof ForgeProcessError) console.log(`It died: ${error.stderr}`);
    else if (error instanceof ForgeOutputParseError) console.log(`It printed: ${error.line}`);
    else throw error;
  }
}

await attempt({ resume: "no-such-conversation" });
await attempt({ env: { FORGE_PATH: "/no/such/forge" } });
