import { callTool } from "forge-agent/testing";
import builtin from "../../../../dist/plugins/workers/builtin/index.js";
import { withModel } from "../../models/harness.ts";

export const bash = (command, more = {}) => callTool("bash", { command, ...more });

/** One conversation in a plain folder. `results` is what the tools had answered by the last request. */
export async function converse(script, { request = {}, before, ...options } = {}) {
  const opened = await withModel(script, { ...options, plugins: builtin });
  const { forge, root, context, model } = opened;
  await before?.(opened);
  const conversations = await forge.use("conversations");
  const result = await forge.withSite({ root, signal: context.signal }, (site) =>
    conversations.run({ role: "assistant", prompt: "The task", site, ...request }, context),
  );
  return { ...opened, ...result, requests: model.requests, results: model.requests.at(-1)?.results };
}
