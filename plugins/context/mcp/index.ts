import { type Forge, type Plugin, setting, type TapContext } from "forge-agent";
import { z } from "zod";
import { snapshotCheckout } from "#shared";
import { contextTools, type ToolContext } from "./tools.js";

const MCP_TOOLS = setting(
  "features.mcp_tools",
  z
    .boolean()
    .default(true)
    .describe("Give workers search_codebase, find_related_code, check_risk and recall_similar_tasks."),
);

const inCheckout = (forge: Forge, context: TapContext): ToolContext => ({
  ...context,
  root: forge.repository.root,
  snapshot: () => snapshotCheckout(forge.repository),
});

function isInRepository(forge: Forge): boolean {
  try {
    return forge.repository.root !== "";
  } catch {
    return false;
  }
}

export default {
  name: "mcp-server",
  apiVersion: 1,
  description: "Offers search, the code graph and memory as tools: to each worker, and to any MCP client.",
  settings: [MCP_TOOLS],
  needs: ["graph"],
  async apply(forge) {
    forge.addCommand({
      name: "mcp serve",
      description: "Serve verify, search, the code graph and memory to an MCP client, on standard input and output",
      async run({ cwd, signal }) {
        const tools = contextTools(forge, inCheckout(forge, { signal, emit: forge.emit }));
        const [{ serveOverStdio }, { verifyTool }] = await Promise.all([
          import("./servers.js"),
          import("./verify-tool.js"),
        ]);
        await serveOverStdio([...tools, verifyTool(forge, cwd, signal)], signal);
      },
    });
    if (!forge.setting(MCP_TOOLS)) return;

    forge.provide("mcp", async () => {
      const { serveOverHttp } = await import("./servers.js");
      return {
        serve: ({ root, snapshot, closed }, emit = forge.emit) =>
          serveOverHttp(contextTools(forge, { root, snapshot, signal: closed, emit }), closed),
      };
    });
    if (forge.has("tools"))
      (await forge.use("tools")).add(({ site, ...context }) => {
        if (!isInRepository(forge)) return [];
        const checkout = inCheckout(forge, context);
        const isCheckout = `${site.root}/`.startsWith(`${checkout.root}/`);
        return contextTools(forge, isCheckout ? checkout : { ...checkout, root: site.root, snapshot: site.snapshot });
      });
  },
} satisfies Plugin;
