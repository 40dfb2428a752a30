import { PassThrough, Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk/unstable";
import { messageOf } from "#kernel";
import { urlsIn } from "#kit";
import type { Agent, AgentResult, AgentSession } from "./agent.js";
import claude from "./claude.js";
import codex from "./codex.js";
import { describeCrash } from "./json-lines.js";
import opencode from "./opencode.js";

const READ_ONLY_KINDS: unknown[] = ["read", "search", "think"] satisfies acp.ToolKind[];
const AUTH_REQUIRED = acp.RequestError.authRequired().code;
/** Time for an agent to leave by itself once its input is closed. */
const EXIT_GRACE_MS = 2000;

function permit({ toolCall, options }: acp.RequestPermissionRequest, readOnly: boolean): acp.RequestPermissionResponse {
  const verdict = !readOnly || READ_ONLY_KINDS.includes(toolCall.kind) ? "allow" : "reject";
  const option =
    options.find(({ kind }) => kind === `${verdict}_once`) ?? options.find(({ kind }) => kind.startsWith(verdict));
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

/** Forge offers the agent neither files nor terminals, so all that it does, it does inside the sandbox. */
async function prompt(agent: acp.ClientContext, conversation: AgentSession): Promise<AgentResult> {
  const { root, mcp } = conversation;
  const { agentCapabilities } = await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION });
  const headers = Object.entries(mcp?.headers ?? {}).map(([name, value]) => ({ name, value }));
  const mcpServers =
    mcp && agentCapabilities?.mcpCapabilities?.http ? [{ ...mcp, type: "http" as const, headers }] : [];
  return agent.buildSession({ cwd: root, mcpServers }).withSession(async (session) => {
    const reader = new UpdateReader(conversation);
    // If this fails, `nextUpdate` fails too.
    session.prompt(conversation.prompt).catch(() => {});
    for (;;) {
      const message = await session.nextUpdate();
      if (message.kind === "stop") return reader.finish(message.stopReason, message.response.usage);
      reader.read(message.update);
    }
  });
}

/** Turns an agent's session updates into usage, tool calls and a result. */
class UpdateReader {
  private readonly calls = new Map<string, { name: string; input: unknown }>();
  /** What the agent has said since its last tool call. */
  private text = "";
  private recordedUsd = 0;

  constructor(private readonly session: AgentSession) {}

  read(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      this.text += update.content.text;
    else if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD")
      this.recordCost(update.cost.amount);
    else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update")
      this.readToolCall(update);
  }

  finish(stopReason: acp.StopReason, usage?: acp.Usage | null): AgentResult {
    if (usage) this.recordTokens(usage);
    const { text } = this;
    if (stopReason === "refusal") return { text, refused: true };
    return { text, failure: stopReason === "end_turn" ? undefined : { message: `it stopped at ${stopReason}` } };
  }

  private readToolCall({ toolCallId, status, name, title, rawInput }: acp.ToolCallUpdate): void {
    const earlier = this.calls.get(toolCallId);
    const call = { name: earlier?.name ?? name ?? title ?? "tool", input: rawInput ?? earlier?.input };
    this.calls.set(toolCallId, call);
    this.text = "";
    if (status !== "completed" && status !== "failed") return;
    this.session.reportToolCall({ ...call, ok: status === "completed" });
    this.session.checkBudget();
  }

  private recordCost(totalUsd: number): void {
    if (totalUsd <= this.recordedUsd) return;
    this.session.recordUsage({ input_tokens: 0, output_tokens: 0, usd: totalUsd - this.recordedUsd });
    this.recordedUsd = totalUsd;
  }

  private recordTokens(usage: acp.Usage): void {
    const cacheRead = usage.cachedReadTokens ?? 0;
    const cacheWrite = usage.cachedWriteTokens ?? 0;
    this.session.recordUsage({
      input_tokens: (usage.inputTokens ?? 0) + cacheRead + cacheWrite,
      output_tokens: (usage.outputTokens ?? 0) + (usage.thoughtTokens ?? 0),
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      // If the agent reported its cost, that is already recorded.
      usd: this.recordedUsd > 0 ? 0 : undefined,
    });
  }
}

export default {
  name: "acp",
  loginAdvice: "Log the agent in, name its key or files under worker_login",

  login(setup) {
    const words = setup.command.split(/[^a-z]+/);
    const known = [opencode, claude, codex].find(({ name }) => words.includes(name));
    // An MCP server is offered through the protocol.
    const unknown = {
      env: {},
      tokens: {},
      settings: {},
      hosts: urlsIn(Object.values(setup.named).join(" ")),
      subscription: false,
    };
    return known?.login({ ...setup, mcp: undefined }) ?? unknown;
  },

  async run(conversation) {
    const input = new PassThrough();
    const output = new PassThrough();
    const stopping = new AbortController();
    const onStdout = (text: string) => void (output.writable && output.write(text));
    const running = conversation.run(conversation.command, { input, onStdout, signal: stopping.signal });
    const ended = running.catch(() => {}).then(() => output.end());
    const stream = acp.ndJsonStream(Writable.toWeb(input), Readable.toWeb(output) as ReadableStream<Uint8Array>);
    const outcome = await acp
      .client({ name: "forge" })
      .onRequest("session/request_permission", ({ params }) => permit(params, conversation.readOnly))
      .connectWith(stream, (agent) => prompt(agent, conversation))
      .catch((error: unknown) => ({ error }));

    input.end();
    const timer = setTimeout(() => stopping.abort(), EXIT_GRACE_MS);
    await ended.finally(() => clearTimeout(timer));
    const result = await running.catch((error: unknown) =>
      error === stopping.signal.reason ? undefined : Promise.reject(error),
    );
    if (!("error" in outcome)) return outcome;
    const { error } = outcome;
    if (!(error instanceof acp.RequestError))
      return { text: "", failure: result ? describeCrash(result) : { message: messageOf(error) } };
    const message = `${error.message} ${JSON.stringify(error.data) ?? ""}`;
    return { text: "", failure: { message, status: error.code === AUTH_REQUIRED ? 401 : undefined } };
  },
} satisfies Agent;
