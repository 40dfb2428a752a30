import { z } from "zod";
import type { Agent, AgentResult, AgentSession } from "./agent.js";
import { claudeLogin } from "./claude-login.js";
import { Tokens, UsageMeter } from "./claude-usage.js";
import { describeCrash, runJsonLines } from "./json-lines.js";

const READING_TOOLS = ["Read", "Glob", "Grep"];
const BUILDING_TOOLS = [...READING_TOOLS, "Edit", "Write", "NotebookEdit", "Bash"];

/** The values of `apiKeySource` that mean that a key pays. */
const KEY_SOURCES: unknown[] = ["ANTHROPIC_API_KEY", "apiKeyHelper", "/login managed key"];

const Block = z
  .discriminatedUnion("type", [
    z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }),
    z.object({ type: z.literal("tool_result"), tool_use_id: z.string(), is_error: z.boolean().nullish() }),
  ])
  .optional()
  .catch(undefined);
const Line = z.discriminatedUnion("type", [
  z.object({ type: z.literal("system"), model: z.string(), apiKeySource: z.unknown().optional() }),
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
      isUsingOverage: z.boolean().optional(),
    }),
  }),
  z.object({
    type: z.literal("result"),
    subtype: z.string().default(""),
    is_error: z.boolean().default(false),
    result: z.string().nullish(),
    stop_reason: z.string().nullish(),
    api_error_status: z.number().nullish(),
    total_cost_usd: z.number().optional(),
    usage: Tokens.optional(),
  }),
]);

function buildCommand({ readOnly, model, budget, mcp }: AgentSession): string[] {
  const tools = readOnly ? READING_TOOLS : BUILDING_TOOLS;
  const servers = mcp && { [mcp.name]: { type: "http", url: mcp.url, headers: mcp.headers } };
  return [
    ...["claude", "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"],
    // A worktree's settings can hold hooks, and a worker may have written them. This leaves out its CLAUDE.md too.
    ...["--setting-sources", "user", "--strict-mcp-config", "--permission-mode", "dontAsk"],
    ...["--tools", tools.join(","), "--allowedTools", [...tools, ...(mcp ? [`mcp__${mcp.name}`] : [])].join(",")],
    ...(servers ? ["--mcp-config", JSON.stringify({ mcpServers: servers })] : []),
    ...(model ? ["--model", model] : []),
    // Rounded up, so that when Claude Code stops itself, the budget is spent by Forge's count too.
    ...(budget ? ["--max-budget-usd", `${Math.ceil(budget * 100) / 100}`] : []),
  ];
}

export default {
  name: "claude",
  program: { name: "claude", install: "npm install -g @anthropic-ai/claude-code" },
  loginAdvice: "Log in with `claude`, or set CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`",

  login: claudeLogin,

  async run(session) {
    const open = new Map<string, { name: string; input: unknown }>();
    const meter = new UsageMeter(session);
    let resetsAt: Date | undefined;
    let agentResult: AgentResult | undefined;
    const processResult = await runJsonLines(session, { command: buildCommand(session), schema: Line }, (line) => {
      if (line.type === "system") {
        meter.model = `anthropic/${line.model}`;
        if (KEY_SOURCES.includes(line.apiKeySource)) meter.billed = true;
      } else if (line.type === "rate_limit_event") {
        const { status, resetsAt: seconds, rateLimitType, utilization, isUsingOverage } = line.rate_limit_info;
        const time = seconds ? new Date(seconds * 1000) : undefined;
        resetsAt = status === "rejected" && !isUsingOverage ? time : undefined;
        // Past its limit, a subscription with extra usage turned on is billed as a key is.
        if (isUsingOverage) meter.billed = true;
        session.reportRateLimit({ status, window: rateLimitType, used: utilization, resets_at: time?.toISOString() });
      } else if (line.type === "result") {
        const { usage, total_cost_usd, result, subtype, api_error_status: status } = line;
        if (usage) meter.settle(usage, total_cost_usd);
        if (subtype === "error_max_budget_usd") session.checkBudget();
        const refused = line.stop_reason === "refusal";
        const failure = { message: result || subtype, status: status ?? undefined, resetsAt };
        agentResult = { text: result ?? "", refused, failure: line.is_error && !refused ? failure : undefined };
      } else {
        if (line.message.usage) meter.add(line.message.id, line.message.usage);
        for (const block of line.message.content) {
          if (block?.type === "tool_use") open.set(block.id, { name: block.name, input: block.input });
          const call = block?.type === "tool_result" && open.get(block.tool_use_id);
          if (!call) continue;
          session.reportToolCall({ ...call, ok: !block.is_error });
          session.checkBudget();
        }
      }
    }).finally(() => meter.flush());
    return agentResult ?? { text: "", failure: { ...describeCrash(processResult), resetsAt } };
  },
} satisfies Agent;
