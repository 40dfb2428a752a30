import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Config, Permission } from "#kernel";

/** A project's files that can name an agent's server, or code that runs in its process. Claude Code is told to read none. */
const PROJECT_SETTINGS: Record<string, string[]> = {
  opencode: ["opencode.json", "opencode.jsonc", ".opencode"],
  codex: [".codex"],
};

/** An external agent's process holds the user's login and reaches the network, so whatever decides what it runs needs consent. */
export function findAgentPermissions(agent: string, config: Config, home: string): Permission[] {
  const why = "runs with your agent's login";
  const chosen = (["worker_command", "worker_image"] as const)
    .filter((name) => config[name])
    .map((name) => ({ name, why, value: config[name], commands: [config[name]] }));
  const settings = (PROJECT_SETTINGS[agent] ?? [])
    .filter((name) => existsSync(join(home, name)))
    .map((name) => ({ name, why: "configures the agent that holds your login", files: listFiles(join(home, name)) }));
  return [...chosen, ...settings];
}

function listFiles(path: string): string[] {
  if (!existsSync(`${path}/`)) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules")
    .flatMap((entry) => (entry.isDirectory() ? listFiles(join(path, entry.name)) : join(path, entry.name)))
    .sort();
}
