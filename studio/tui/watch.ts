import { once } from "node:events";
import type { Call } from "../cli/call.js";
import { loadInk, requireTerminal } from "./load.js";

export async function run(call: Call): Promise<void> {
  requireTerminal(call, "watch", "forge events --follow");
  const session = await call.open();
  const { withScreen } = await loadInk();
  await withScreen(session, { signal: call.signal, watchOnly: true }, async (signal) => {
    if (!signal.aborted) await once(signal, "abort");
  });
}
