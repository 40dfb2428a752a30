import type { ToolResultPart } from "ai";
import type { Usage } from "forge-agent";
import {
  ContextOverflow,
  type ConversationResult,
  estimateTokens,
  type ModelContext,
  type ModelReply,
  type ModelRequest,
  type Models,
} from "forge-agent/api";
import { type LiveMessage, totalUsage } from "#shared";
import type { NewInstructions } from "./instructions.js";
import { limitsFor } from "./limits.js";
import { RepetitionDetector } from "./repetition.js";
import type { Toolbox } from "./toolbox.js";
import type { Transcript } from "./transcript.js";

interface LoopContext {
  models: Models;
  turn: Omit<ModelRequest, "messages" | "tools">;
  toolbox: Toolbox;
  transcript: Transcript;
  newInstructions: NewInstructions;
  interject?(): string;
  maxTurns: number;
  context: ModelContext;
  report(message: LiveMessage): void;
}

const WARN_TURNS_LEFT = 3;
const REMINDERS = {
  truncated: "Your reply was cut off at the length limit. Go on, in smaller steps.",
  empty: "Your reply was empty. Go on with the task, or say how far you got.",
  repeating: "You are repeating yourself. Try another way, or stop and say what blocks you.",
  closing: `You have ${WARN_TURNS_LEFT} replies left. Finish, and say truly how far you got.`,
};

/** The model replies, its tools run, and it replies again, until it calls no tool. */
export async function runAgentLoop(conversation: LoopContext): Promise<Omit<ConversationResult, "id" | "model">> {
  const { transcript, maxTurns } = conversation;
  const progress = new RepetitionDetector();
  const soFar = { text: "", turns: 0, usage: { input_tokens: 0, output_tokens: 0, usd: 0 } as Usage };
  let lastPromptTokens = 0;
  let emptyReplies = 0;
  while (soFar.turns < maxTurns) {
    const reply = await nextReply(conversation, lastPromptTokens);
    if (!reply) return { ...soFar, ended: "context_full" };
    soFar.text = reply.text;
    soFar.turns++;
    soFar.usage = totalUsage([soFar.usage, reply.usage]);
    lastPromptTokens = reply.usage.input_tokens;
    if (reply.refusal !== undefined) return { ...soFar, text: reply.refusal, ended: "refused" };
    const isFinal = reply.calls.length === 0 && !reply.truncated;
    if (isFinal && !reply.text.trim()) {
      if (++emptyReplies > 1) return { ...soFar, ended: "empty_reply" };
      transcript.addExchange(reply.message, [], REMINDERS.empty);
      continue;
    }
    emptyReplies = 0;
    // Text that is taken on the last turn would never be read.
    const interjection = () => (soFar.turns < maxTurns && conversation.interject?.()) || "";
    if (isFinal) {
      const text = interjection();
      if (text) {
        transcript.addExchange(reply.message, [], "", text);
        continue;
      }
      transcript.add(reply.message);
      return { ...soFar, ended: "answered" };
    }

    const results = await runCalls(conversation, reply);
    const state = progress.record(reply.calls.map(({ name, input }, at) => [name, input, results[at]?.output]));
    const reminders = [
      reply.truncated && REMINDERS.truncated,
      state === "repeating" && REMINDERS.repeating,
      maxTurns - soFar.turns === WARN_TURNS_LEFT && REMINDERS.closing,
      reply.calls.length > 0 && (await conversation.newInstructions(reply.calls, transcript.messages)),
    ];
    transcript.addExchange(
      reply.message,
      results,
      reminders.filter(Boolean).join("\n"),
      state === "stuck" ? "" : interjection(),
    );
    conversation.context.signal.throwIfAborted();
    if (state === "stuck") return { ...soFar, ended: "no_progress" };
  }
  return { ...soFar, ended: "max_turns" };
}

/** Undefined if the conversation is too long and compaction can't shrink it. */
async function nextReply(conversation: LoopContext, lastPromptTokens: number): Promise<ModelReply | undefined> {
  const { models, turn, toolbox, transcript, context, report } = conversation;
  const fixed = estimateTokens([turn.system, toolbox.specs]);
  const size = () => fixed + estimateTokens(transcript.messages);
  const limits = () => limitsFor(models.require(turn.alias).contextWindow);
  const compact = (target: number) => {
    const before = size();
    const shrank = transcript.compact(target - fixed);
    if (shrank) context.emit({ type: "conversation_compacted", role: turn.role, before, after: size() });
    return shrank;
  };
  const onText = (content: string) => report({ type: "assistant", content });

  // The server's count of the last prompt corrects an estimate that is too low.
  if (Math.max(size(), Math.min(lastPromptTokens, 2 * size())) > limits().compactAbove)
    compact(Math.min(limits().compactTo, size() * 0.6));
  for (;;) {
    try {
      return await models.reply({ ...turn, messages: transcript.messages, tools: toolbox.specs, onText }, context);
    } catch (error) {
      if (!(error instanceof ContextOverflow)) throw error;
      if (!compact(Math.min(limits().compactTo, size() / 2))) return undefined;
    }
  }
}

/** In order, since one call may need what the last one did. Every call gets a result, even after an interruption. */
async function runCalls({ toolbox, context, report }: LoopContext, { calls }: ModelReply): Promise<ToolResultPart[]> {
  const results: ToolResultPart[] = [];
  for (const { id, name, input } of calls) {
    const part = { type: "tool-result", toolCallId: id, toolName: name } as const;
    if (context.signal.aborted) {
      results.push({ ...part, output: { type: "error-text", value: "Not run: the conversation was interrupted." } });
      continue;
    }
    report({ type: "tool_use", id, name, arguments: input });
    const { content, failed } = await toolbox.call(name, input);
    report({ type: "tool_result", id, name, content, is_error: failed });
    results.push({ ...part, output: { type: failed ? "error-text" : "text", value: content } });
  }
  return results;
}
