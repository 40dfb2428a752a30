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

type LineOfType<Type> = Extract<z.infer<typeof Line>, { type: Type }>;

/** Turns Claude Code's lines of output into usage, tool calls and a result. */
class OutputReader {
  readonly meter: UsageMeter;
  result?: AgentResult;
  /** Set while a usage limit blocks requests. */
  resetsAt?: Date;
  private readonly calls = new Map<string, { name: string; input: unknown }>();

  constructor(private readonly session: AgentSession) {
    this.meter = new UsageMeter(session);
  }

  read(line: z.infer<typeof Line>): void {
    if (line.type === "system") this.readSystem(line);
    else if (line.type === "rate_limit_event") this.readRateLimit(line);
    else if (line.type === "result") this.readResult(line);
    else this.readMessage(line);
  }

  private readSystem({ model, apiKeySource }: LineOfType<"system">): void {
    this.meter.model = `anthropic/${model}`;
    if (KEY_SOURCES.includes(apiKeySource)) this.meter.billed = true;
  }

  private readRateLimit({ rate_limit_info }: LineOfType<"rate_limit_event">): void {
    const { status, resetsAt: seconds, rateLimitType, utilization, isUsingOverage } = rate_limit_info;
    const time = seconds ? new Date(seconds * 1000) : undefined;
    this.resetsAt = status === "rejected" && !isUsingOverage ? time : undefined;
    // Past its limit, a subscription with extra usage turned on is billed like an API key.
    if (isUsingOverage) this.meter.billed = true;
    this.session.reportRateLimit({ status, window: rateLimitType, used: utilization, resets_at: time?.toISOString() });
  }

  private readResult(line: LineOfType<"result">): void {
    const { usage, total_cost_usd, result, subtype, api_error_status } = line;
    if (usage) this.meter.settle(usage, total_cost_usd);
    if (subtype === "error_max_budget_usd") this.session.checkBudget();
    const refused = line.stop_reason === "refusal";
    const failure = { message: result || subtype, status: api_error_status ?? undefined, resetsAt: this.resetsAt };
    this.result = { text: result ?? "", refused, failure: line.is_error && !refused ? failure : undefined };
  }

  private readMessage({ message }: LineOfType<"assistant" | "user">): void {
    if (message.usage) this.meter.add(message.id, message.usage);
    for (const block of message.content) {
      if (block?.type === "tool_use") this.calls.set(block.id, { name: block.name, input: block.input });
      if (block?.type !== "tool_result") continue;
      const call = this.calls.get(block.tool_use_id);
      if (!call) continue;
      this.session.reportToolCall({ ...call, ok: !block.is_error });
      this.session.checkBudget();
    }
  }
}

export default {
  name: "claude",
  program: { name: "claude", install: "npm install -g @anthropic-ai/claude-code" },
  loginAdvice: "Log in with `claude`, or set CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`",

  login: claudeLogin,

  async run(session) {
    const reader = new OutputReader(session);
    const command = buildCommand(session);
    const exit = await runJsonLines(session, { command, schema: Line }, (line) => reader.read(line)).finally(() =>
      reader.meter.flush(),
    );
    return reader.result ?? { text: "", failure: { ...describeCrash(exit), resetsAt: reader.resetsAt } };
  },
} satisfies Agent;
