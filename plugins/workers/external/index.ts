import type { Plugin } from "forge-agent";
import type { Agent } from "./agent.js";
import { findAgentPermissions } from "./permissions.js";
import { RateLimit } from "./rate-limit.js";
import { WORKER_LOGIN, WORKER_MODEL } from "./settings.js";

const LOGIN_VARIABLES = ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN", "CODEX_API_KEY", "OPENCODE_API_KEY"];

function externalWorker(name: string, title: string, load: () => Promise<{ default: Agent }>, aliases: string[] = []) {
  const names = [name, ...aliases];
  return {
    name,
    apiVersion: 1,
    description: `A worker that runs ${title}. With no model set, it also plans and reviews.`,
    settings: [WORKER_MODEL, WORKER_LOGIN],
    permissions: ({ config, home }) =>
      names.includes(config.worker_runtime) ? findAgentPermissions(name, config, home) : [],
    readsVariables: /^(CLAUDE|CODEX|OPENCODE)_/,
    apply(forge) {
      const runner = async () => new (await import("./runner.js")).AgentRunner(forge, (await load()).default);
      for (const secret of [...LOGIN_VARIABLES, ...forge.setting(WORKER_LOGIN).env]) forge.addSecret(secret);
      forge.addEvent("rate_limit", RateLimit);
      for (const worker of names)
        forge.hooks.build.tapPromise(worker, async (job, context) =>
          job.attempt.worker === worker ? (await runner()).build(job, context) : undefined,
        );
      if (!names.includes(forge.config.worker_runtime)) return;
      forge.onStart(async () => (await runner()).checkInstalled());
      forge.provide("fallback-model", runner);
    },
  } satisfies Plugin;
}

export default [
  externalWorker("opencode", "OpenCode", () => import("./opencode.js"), ["docker"]),
  externalWorker("claude", "Claude Code", () => import("./claude.js")),
  externalWorker("codex", "Codex", () => import("./codex.js")),
  externalWorker("acp", "`worker_command` over the Agent Client Protocol", () => import("./acp.js")),
] as Plugin[];
