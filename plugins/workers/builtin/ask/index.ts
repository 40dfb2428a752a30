import type { Plugin } from "forge-agent";
import { z } from "zod";
import { digest } from "#kernel";
import { REASONING_EFFORTS } from "#shared";

const option = (flags: string, description: string, repeatable = false) => ({ flags, description, repeatable });

export default {
  name: "ask",
  apiVersion: 1,
  description: "`forge -p TEXT`: one conversation in the current folder, headless.",
  needs: ["conversations"],
  apply(forge) {
    forge.addEvent(
      "conversation_started",
      z.object({ id: z.string(), folder: z.string(), title: z.string() }).describe("`forge -p` was given a prompt."),
    );
    const latest = forge.view<string>({
      name: "latest-conversation",
      version: 1,
      keys: ({ type, folder }) => (type === "conversation_started" ? [digest(`${folder}`)] : []),
      reduce: (_, { id }) => `${id}`,
    });
    forge.addCommand({
      name: "ask",
      description:
        "Run one agent conversation in this folder, with no proof (also: forge -p TEXT; - reads standard input)",
      arguments: ["<text>"],
      options: [
        option("--agent <role>", "a role of studio/agents/; default: assistant"),
        option("--system-prompt <text>", "replace the role's prompt"),
        option("--continue", "continue the last conversation in this folder"),
        option("--resume <id>", "continue this conversation"),
        option("--conversation-id <id>", "continue this conversation, or start one under this id"),
        option("--title <text>", "the conversation's title in the journal"),
        option("--sandbox <name>", "work in this named git worktree, which is kept"),
        option("--isolation <name>", "auto, docker, os or none"),
        option("--max-turns <n>", "stop after this many replies"),
        option("--tools <names>", 'offer only these tools, comma-separated; "" means none', true),
        option("--allowed-tools <names>", "of those, allow only these", true),
        option("--disallowed-tools <names>", "never offer these", true),
        option("--reasoning-effort <level>", REASONING_EFFORTS.join(", ")),
        option("--mcp-config <json-or-file>", "extra MCP servers, as {mcpServers: {NAME: {command, args, env}}}", true),
        option("--output-schema <json-or-file>", "a JSON Schema for the answer"),
      ],
      run: async (call) => (await import("./command.js")).ask(forge, latest, call),
    });
  },
} satisfies Plugin;
