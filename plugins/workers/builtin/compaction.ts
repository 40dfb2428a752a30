import type { ModelMessage, ToolResultPart } from "ai";
import { clip } from "forge-agent";
import { estimateTokens } from "forge-agent/api";
import { toWellFormed } from "#shared";
import { summaryOf } from "./toolbox.js";

export interface History {
  /** The first is the task, and is never shortened. */
  messages: ModelMessage[];
  /** What the user said in the middle of a tool's result, which compaction may cut. */
  interjections?: string[];
  /** One line for each step that was dropped. What the user said is kept whole. */
  folded: { line: string; byUser?: true }[];
}

const MAX_OLD_RESULT_LENGTH = 240;
const MAX_LAST_RESULT_LENGTH = 1500;
const MAX_FOLDED_STEPS = 40;
const TRUNCATION_NOTE = "\n[Cut to save room. Call the tool again if you need it.]";

export function messagesOf({ messages, folded }: History): ModelMessage[] {
  const [task, ...rest] = messages;
  if (!task || folded.length === 0) return [...messages];
  const lines = folded.map(({ line }) => `- ${line}`).join("\n");
  return [{ role: "user", content: `${task.content}\n\n## Since then, in brief\n${lines}` }, ...rest];
}

export function withText(result: ToolResultPart, change: (text: string) => string): ToolResultPart {
  const { output } = result;
  return output.type === "text" || output.type === "error-text"
    ? { ...result, output: { ...output, value: change(output.value) } }
    : result;
}

/**
 * Shortens a history toward `tokens`, oldest first: it cuts old results, then folds whole exchanges into one line a
 * call, then cuts the newest results. It asks no model, so it costs nothing and invents nothing.
 * Undefined if the history can't be made shorter.
 */
export function compact(history: History, tokens: number): History | undefined {
  const interjections = (history.interjections ?? []).flatMap((content) => summarize({ role: "user", content }));
  const next = { messages: [...history.messages], folded: [...history.folded, ...interjections] };
  const { messages } = next;
  const before = estimateTokens(messagesOf(history));
  let size = estimateTokens(messagesOf(next));
  const lastReply = () => messages.findLastIndex(({ role }) => role === "assistant");
  const cut = (index: number, limit: number) => {
    const message = messages[index];
    if (message?.role !== "tool") return;
    const shorten = (text: string) =>
      text.length > limit + 2 * TRUNCATION_NOTE.length ? toWellFormed(clip(text, limit)) + TRUNCATION_NOTE : text;
    const content = message.content.map((part) => (part.type === "tool-result" ? withText(part, shorten) : part));
    messages[index] = { ...message, content };
    size -= estimateTokens(message) - estimateTokens(messages[index]);
  };

  for (let index = 1; index < lastReply() && size > tokens; index++) cut(index, MAX_OLD_RESULT_LENGTH);
  while (size > tokens && lastReply() > 1) {
    const nextReply = messages.findIndex(({ role }, index) => index > 1 && role === "assistant");
    const steps = [...next.folded, ...messages.splice(1, nextReply - 1).flatMap(summarize)];
    next.folded = steps.filter(({ byUser }, index) => byUser || index >= steps.length - MAX_FOLDED_STEPS);
    size = estimateTokens(messagesOf(next));
  }
  if (size > tokens) cut(messages.length - 1, MAX_LAST_RESULT_LENGTH);
  return estimateTokens(messagesOf(next)) < before ? next : undefined;
}

function summarize(message: ModelMessage): History["folded"] {
  if (message.role === "user") return [{ line: `The user said: ${message.content}`, byUser: true }];
  const said = (text: string) => ({ line: `You said: ${toWellFormed(clip(text.trim(), 400))}` });
  if (typeof message.content === "string") return [said(message.content)];
  return message.content.flatMap((part) => {
    if (part.type === "text") return said(part.text);
    if (part.type === "tool-call") return { line: `You called ${part.toolName}: ${summaryOf(part.input)}` };
    return part.type === "tool-result" && part.output.type === "error-text" ? { line: `${part.toolName} failed` } : [];
  });
}
