import { PassThrough, Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk/unstable";
import { messageOf } from "forge-agent";
import { urlsIn } from "forge-agent/kit";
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
    const open = new Map<string, { name: string; input: unknown }>();
    let text = "";
    let usd = 0;
    let usage: acp.Usage | null | undefined;
    // Its failure also ends `nextUpdate`.
    session.prompt(conversation.prompt).catch(() => {});
    try {
      for (;;) {
        const message = await session.nextUpdate();
        if (message.kind === "stop") {
          usage = message.response.usage;
          const { stopReason } = message;
          if (stopReason === "refusal") return { text, refused: true };
          return { text, failure: stopReason === "end_turn" ? undefined : { message: `it stopped at ${stopReason}` } };
        }
        const { update } = message;
        if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
          text += update.content.text;
        if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD" && update.cost.amount > usd) {
          conversation.recordUsage({ input_tokens: 0, output_tokens: 0, usd: update.cost.amount - usd });
          usd = update.cost.amount;
        }
        if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") continue;
        const { toolCallId: id, status, name, title, rawInput } = update;
        const call = { name: open.get(id)?.name ?? name ?? title ?? "tool", input: rawInput ?? open.get(id)?.input };
        text = "";
        open.set(id, call);
        if (status !== "completed" && status !== "failed") continue;
        conversation.reportToolCall({ ...call, ok: status === "completed" });
        conversation.checkBudget();
      }
    } finally {
      const [read, written] = [usage?.cachedReadTokens ?? 0, usage?.cachedWriteTokens ?? 0];
      if (usage)
        conversation.recordUsage({
          input_tokens: (usage?.inputTokens ?? 0) + read + written,
          output_tokens: (usage?.outputTokens ?? 0) + (usage?.thoughtTokens ?? 0),
          cache_read_tokens: read,
          cache_write_tokens: written,
          // Dollars that it stated are recorded already.
          usd: usd > 0 ? 0 : undefined,
        });
    }
  });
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
    const [input, output, stopping] = [new PassThrough(), new PassThrough(), new AbortController()];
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
