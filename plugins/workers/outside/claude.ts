import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import type { Agent, Conversation, Ending, Spent } from "./agent.js";
import { crashOf, runForLines } from "./lines.js";
import { filesOf, pick } from "./login.js";

const READING_TOOLS = ["Read", "Glob", "Grep"];
const BUILDING_TOOLS = [...READING_TOOLS, "Edit", "Write", "NotebookEdit", "Bash"];

const count = z.number().catch(0);
const Tokens = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});
const Block = z
  .discriminatedUnion("type", [
    z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }),
    z.object({ type: z.literal("tool_result"), tool_use_id: z.string(), is_error: z.boolean().nullish() }),
  ])
  .optional()
  .catch(undefined);
const Line = z.discriminatedUnion("type", [
  z.object({ type: z.literal("system"), model: z.string() }),
  z.object({
    type: z.enum(["assistant", "user"]),
    message: z.object({ id: z.string().default(""), content: z.array(Block), usage: Tokens.optional() }),
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({
      status: z.string(),
      resetsAt: z.number().optional(),
      rateLimitType: z.string().optional(),
      utilization: z.number().optional(),
    }),
  }),
  z.object({
    type: z.literal("result"),
    subtype: z.string().default(""),
    is_error: z.boolean().default(false),
    result: z.string().nullish(),
    api_error_status: z.number().nullish(),
    total_cost_usd: z.number().optional(),
    usage: Tokens.optional(),
  }),
]);

const spentOf = (tokens: z.infer<typeof Tokens>): Spent => ({
  input_tokens: tokens.input_tokens + tokens.cache_read_input_tokens + tokens.cache_creation_input_tokens,
  output_tokens: tokens.output_tokens,
  cache_read_tokens: tokens.cache_read_input_tokens,
  cache_write_tokens: tokens.cache_creation_input_tokens,
});

function commandOf({ readOnly, model, mcp }: Conversation): string[] {
  const tools = readOnly ? READING_TOOLS : BUILDING_TOOLS;
  const servers = mcp && { [mcp.name]: { type: "http", url: mcp.url, headers: mcp.headers } };
  return [
    ...["claude", "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"],
    // A worktree's settings can hold hooks, and a worker may have written them. This leaves out its CLAUDE.md too.
    ...["--setting-sources", "user", "--strict-mcp-config", "--permission-mode", "dontAsk"],
    ...["--tools", tools.join(","), "--allowedTools", [...tools, ...(mcp ? [`mcp__${mcp.name}`] : [])].join(",")],
    ...(servers ? ["--mcp-config", JSON.stringify({ mcpServers: servers })] : []),
    ...(model ? ["--model", model] : []),
  ];
}

export default {
  name: "claude",
  program: { name: "claude", install: "npm install -g @anthropic-ai/claude-code" },
  loginAdvice: "Log in with `claude`, or set CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`",

  login({ env, folder, shell }) {
    const theirs = env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
    const own = pick(env, ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL"]);
    const isLoggedIn = "CLAUDE_CODE_OAUTH_TOKEN" in own || existsSync(join(theirs, ".credentials.json"));
    // Given a key, Claude Code would bill it in place of the subscription.
    const key = isLoggedIn ? {} : pick(env, ["ANTHROPIC_API_KEY"]);
    return {
      env: {
        ...own,
        ...key,
        CLAUDE_CONFIG_DIR: folder,
        CLAUDE_CODE_SHELL: shell,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_AUTOUPDATER: "1",
      },
      tokens: filesOf(theirs, [".credentials.json"]),
      settings: filesOf(theirs, ["settings.json", "CLAUDE.md"]),
      subscription: !key.ANTHROPIC_API_KEY && !own.ANTHROPIC_AUTH_TOKEN,
    };
  },

  async converse(conversation) {
    const open = new Map<string, { name: string; input: unknown }>();
    // A message is printed once for each of its blocks. These count only where no result comes to sum them up.
    const unbilled = new Map<string, Spent>();
    let [model, resetsAt, ending]: [string?, Date?, Ending?] = [];
    const ran = await runForLines(conversation, { command: commandOf(conversation), schema: Line }, (line) => {
      if (line.type === "system") model = `anthropic/${line.model}`;
      else if (line.type === "rate_limit_event") {
        const { status, resetsAt: seconds, rateLimitType, utilization } = line.rate_limit_info;
        const time = seconds ? new Date(seconds * 1000) : undefined;
        resetsAt = status === "rejected" ? time : undefined;
        conversation.limited({ status, window: rateLimitType, used: utilization, resets_at: time?.toISOString() });
      } else if (line.type === "result") {
        const { usage, total_cost_usd: usd, result, api_error_status: status } = line;
        if (usage) unbilled.clear();
        if (usage && (usd || usage.output_tokens)) conversation.spent({ ...spentOf(usage), model, usd });
        const failure = { message: result || line.subtype, status: status ?? undefined, resetsAt };
        ending = { text: result ?? "", failure: line.is_error ? failure : undefined };
      } else {
        if (line.message.usage) unbilled.set(line.message.id, spentOf(line.message.usage));
        for (const block of line.message.content) {
          if (block?.type === "tool_use") open.set(block.id, { name: block.name, input: block.input });
          const call = block?.type === "tool_result" && open.get(block.tool_use_id);
          if (call) conversation.called({ ...call, ok: !block.is_error });
        }
      }
    }).finally(() => {
      for (const spent of unbilled.values()) conversation.spent({ ...spent, model });
    });
    return ending ?? { text: "", failure: { ...crashOf(ran), resetsAt } };
  },
} satisfies Agent;
