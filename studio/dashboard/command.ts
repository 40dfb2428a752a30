import { once } from "node:events";
import { type Call, countOption } from "../cli/call.js";
import { startDashboard } from "./server.js";

export async function run(call: Call): Promise<void> {
  const port = countOption(call, "port");
  const { url, close } = await startDashboard(await call.open(), { port });
  call.print({ url }, `Dashboard: ${url}`);
  if (!call.signal.aborted) await once(call.signal, "abort");
  await close();
}
