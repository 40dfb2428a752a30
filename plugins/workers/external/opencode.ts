import { z } from "zod";
import type { Agent, AgentFailure } from "./agent.js";
import { describeCrash, runJsonLines } from "./json-lines.js";
import { openCodeLogin, resolveModel } from "./opencode-login.js";

const count = z.number().catch(0);
const Line = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start") }),
  z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal("tool_use"),
    part: z.object({ tool: z.string(), state: z.object({ status: z.string(), input: z.unknown() }) }),
  }),
  z.object({
    type: z.literal("step_finish"),
    part: z.object({
      reason: z.string().optional(),
      cost: count,
      tokens: z.object({
        input: count,
        output: count,
        reasoning: count,
        cache: z.object({ read: count, write: count }).prefault({ read: 0, write: 0 }),
      }),
    }),
  }),
  z.object({
    type: z.literal("error"),
    error: z.object({
      name: z.string().default(""),
      data: z
        .object({
          message: z.string().optional(),
          statusCode: z.number().optional(),
          responseHeaders: z.record(z.string(), z.string()).optional(),
        })
        .default({}),
    }),
  }),
]);

export default {
  name: "opencode",
  program: { name: "opencode", install: "npm install -g opencode-ai" },
  loginAdvice: "Run `opencode auth login`, or correct its provider's key",
  login: openCodeLogin,

  loadsInstructions(env) {
    if (env.OPENCODE_DISABLE_PROJECT_CONFIG) return [];
    const skipsClaude = env.OPENCODE_DISABLE_CLAUDE_CODE || env.OPENCODE_DISABLE_CLAUDE_CODE_PROMPT;
    return skipsClaude ? ["AGENTS.md"] : ["AGENTS.md", "CLAUDE.md"];
  },

  async run(session) {
    const model = resolveModel(session);
    // With a title given, no model is asked for one.
    const command = ["opencode", "run", "--format", "json", "--title", "Forge", ...(model ? ["--model", model] : [])];
    let text = "";
    let steps = 0;
    let refused = false;
    let failure: AgentFailure | undefined;
    const result = await runJsonLines(session, { command, schema: Line }, (line) => {
      if (line.type === "step_start") {
        text = "";
        failure = undefined;
        session.checkBudget();
      } else if (line.type === "text") text += line.part.text;
      else if (line.type === "tool_use") {
        const { tool, state } = line.part;
        session.reportToolCall({ name: tool, input: state.input, ok: state.status === "completed" });
      } else if (line.type === "step_finish") {
        const { input, output, reasoning, cache } = line.part.tokens;
        steps++;
        refused = line.part.reason === "content-filter";
        session.recordUsage({
          model,
          input_tokens: input + cache.read + cache.write,
          output_tokens: output + reasoning,
          cache_read_tokens: cache.read,
          cache_write_tokens: cache.write,
          // OpenCode also reports 0 for a model whose price it doesn't know.
          usd: line.part.cost || undefined,
        });
      } else {
        const { name, data } = line.error;
        const wait = Number(data.responseHeaders?.["retry-after"]);
        failure ??= {
          message: data.message ?? name,
          status: name === "ProviderAuthError" ? 401 : data.statusCode,
          resetsAt: data.statusCode === 429 && wait >= 0 ? new Date(Date.now() + wait * 1000) : undefined,
        };
      }
    });
    if (refused) return { text, refused };
    return { text, failure: failure ?? (result.exitCode === 0 && steps > 0 ? undefined : describeCrash(result)) };
  },
} satisfies Agent;
