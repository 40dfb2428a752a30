import { setting } from "forge-agent";
import { z } from "zod";
import type { McpServer } from "#shared";

const texts = z.record(z.string(), z.string());

const ServerSchema = z
  .strictObject({
    type: z.enum(["stdio", "http", "sse"]).optional(),
    command: z.string().optional(),
    args: z.array(z.string()).optional(),
    env: texts.optional(),
    isolated: z.boolean().optional().describe("False runs the command outside the sandbox, in the project's folder."),
    url: z.string().optional(),
    headers: texts.optional(),
  })
  .refine(({ command, url }) => !command !== !url, "needs either a command or a url");

export const McpServers = z.record(z.string(), ServerSchema);
export type McpServers = z.infer<typeof McpServers>;

/** A sandboxed server still gets the variables, and may read the absolute paths, that its entry names. */
const needsConsent = ({ url, isolated, command = "", args = [], env = {} }: McpServer): boolean =>
  url !== undefined ||
  isolated === false ||
  [command, ...args, ...Object.values(env)].some((text) => /(^|:)\/|\$\{/.test(text));

export const MCP_SERVERS = setting(
  "mcp_servers",
  McpServers.default({}).describe("MCP servers whose tools the built-in agent gets, by name."),
  {
    why: "runs servers with your rights, or gives them your variables or files",
    when: (servers) => Object.fromEntries(Object.entries(servers).filter(([, server]) => needsConsent(server))),
    runs: true,
  },
);
