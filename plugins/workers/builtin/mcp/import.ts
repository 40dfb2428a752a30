import { isDeepStrictEqual } from "node:util";
import { type CommandCall, type Forge, UsageError } from "forge-agent";
import { isMap, stringify } from "yaml";
import { documentAt, findConfig, validate } from "#config";
import { editYaml, type McpServer } from "#shared";
import { readJsonArgument } from "../ask/flags.js";
import { MCP_SERVERS, McpServers } from "./servers.js";

const FIELDS = ["type", "command", "args", "env", "isolated", "url", "headers"];
const SECRET_NAME = /key|token|secret|password|credential|auth|cookie/i;

/** Reads the `mcpServers` format that other agents use, from a file or as JSON text. Their own fields are dropped. */
export function readServers(source: string, cwd: string): McpServers {
  const whole = readJsonArgument(source, cwd);
  const key = ["mcpServers", "servers"].find((name) => Object(whole.data)[name]);
  const document = key ? documentAt(whole, key) : whole;
  const entries = Object.entries<Record<string, unknown>>(Object(document.data));
  const known = entries
    .filter(([, server]) => !server?.disabled)
    .map(([name, server]) => [name, Object.fromEntries(FIELDS.map((field) => [field, server?.[field] ?? null]))]);
  return validate({ ...document, data: Object.fromEntries(known) }, McpServers);
}

export async function importServers(forge: Forge, { args, cwd, options, print }: CommandCall): Promise<void> {
  const variables: string[] = [];
  const read = Object.entries(readServers(args[0] ?? ".mcp.json", cwd));
  const servers = read.map(([name, server]) => [name, withoutSecrets(name, server, variables)] as const);
  if (servers.length === 0) throw new UsageError(`${args[0] ?? ".mcp.json"} lists no server under mcpServers.`);
  const present = forge.setting(MCP_SERVERS);
  const clash = servers.find(
    ([name, server]) => Object.hasOwn(present, name) && !isDeepStrictEqual(present[name], server),
  );
  if (clash && !options.force)
    throw new UsageError(`mcp_servers.${clash[0]} is in the config already, and differs. Pass --force to replace it.`);

  // This config is open already, so it needs no consent.
  const { document } = await findConfig(forge.home, forge.home, { require: async () => {} });
  const { file } = document;
  if (!/\.ya?ml$/.test(file))
    throw new UsageError(
      `${file} is not YAML, so Forge won't edit it. Add this:\n${stringify({ mcp_servers: Object.fromEntries(servers) })}`,
    );
  await editYaml(file, null, (config) => {
    if (!isMap(config.get(MCP_SERVERS.key))) config.set(MCP_SERVERS.key, config.createNode({}));
    for (const [name, server] of servers) config.setIn([MCP_SERVERS.key, name], server);
  });

  const imported = servers.map(([name]) => name);
  const advice =
    variables.length > 0 ? `\nNo secret was copied. Set ${variables.join(", ")} in the environment or in .env.` : "";
  print({ imported, file, variables }, `Added ${imported.join(", ")} to mcp_servers in ${file}.${advice}`);
}

/** The config is committed, so what looks like a secret becomes the name of a variable. */
function withoutSecrets(name: string, server: McpServer, variables: string[]): McpServer {
  const masked = (texts: Record<string, string>, prefix: string) =>
    Object.fromEntries(
      Object.entries(texts).map(([key, value]) => {
        if (!SECRET_NAME.test(key) || value.includes("${")) return [key, value];
        const variable = `${prefix}${key}`.replace(/\W/g, "_");
        variables.push(prefix ? variable.toUpperCase() : variable);
        return [key, `\${${variables.at(-1)}}`];
      }),
    );
  const { env, headers } = server;
  return { ...server, ...(env && { env: masked(env, "") }), ...(headers && { headers: masked(headers, `${name}_`) }) };
}
