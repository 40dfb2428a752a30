import type { Plugin } from "forge-agent";
import { z } from "zod";
import { anySignal } from "#kernel";
import ask from "./ask/index.js";
import { MCP_SERVERS } from "./mcp/servers.js";

const conversations: Plugin = {
  name: "conversations",
  apiVersion: 1,
  description: "The built-in agent: a model, with tools that work inside the sandbox.",
  settings: [MCP_SERVERS],
  needs: ["models", "roles", "tools"],
  apply(forge) {
    forge.addEvent(
      "tool_call",
      z
        .object({ role: z.string(), name: z.string(), summary: z.string() })
        .partial()
        .describe("An agent called a tool."),
    );
    forge.addEvent(
      "conversation_compacted",
      z
        .object({ role: z.string(), before: z.number(), after: z.number() })
        .describe("A conversation was shortened to fit the model. The sizes are estimated tokens."),
    );
    forge.provide("conversations", async () => {
      const { converse } = await import("./converse.js");
      return { run: (request, context) => converse(forge, request, context) };
    });
    forge.addCommand({
      name: "mcp import",
      description: "Add another agent's MCP servers to the config (default: .mcp.json)",
      arguments: ["[json-or-file]"],
      options: [{ flags: "--force", description: "replace a server of the same name" }],
      run: async (call) => (await import("./mcp/import.js")).importServers(forge, call),
    });
  },
};

const worker: Plugin = {
  name: "builtin",
  apiVersion: 1,
  description: "The built-in worker: one test-first conversation for each attempt.",
  needs: ["conversations"],
  apply(forge) {
    forge.onStart(async () => {
      if (forge.config.worker_runtime !== "builtin") return;
      const [models, roles] = await Promise.all([forge.use("models"), forge.use("roles")]);
      models.require(roles.get("worker").model);
    });
    forge.onStart(async ({ target, signal, dryRun }) => {
      const servers = forge.setting(MCP_SERVERS);
      if (!dryRun || Object.keys(servers).length === 0) return;
      const { connectMcpTools } = await import("./mcp/client.js");
      const commit = await forge.repository.resolve(`refs/heads/${target}`);
      // Start the servers as a worker would: in the sandbox, in a worktree that is set up.
      await forge.withSite({ purpose: "dry-run", commit, ready: true, signal }, (site) =>
        connectMcpTools(forge, servers, { role: "worker", site, signal: anySignal(signal, site.closed), emit() {} }),
      );
    });
    forge.addEvent(
      "worker_corrected",
      z
        .object({ codes: z.array(z.string()) })
        .describe("The built-in worker was shown what fails or has no test, and continued."),
    );
    forge.hooks.build.tapPromise("builtin", async (job, context) =>
      job.attempt.worker === "builtin" ? (await import("./attempt.js")).runAttempt(forge, job, context) : undefined,
    );
  },
};

export default [conversations, worker, ask] as Plugin[];
