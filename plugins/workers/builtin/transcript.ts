import type { ModelMessage, ToolResultPart } from "ai";
import type { Forge } from "forge-agent";
import { compact, type History, messagesOf, withText } from "./compaction.js";

type Blobs = Pick<Forge["journal"]["blobs"], "get" | "putSync">;

export const transcriptKey = (id: string): string => `conversation/${id}`;

/** A conversation's messages, kept in the journal after each step. No step parts a call from its result. */
export class Transcript {
  private history: History;

  constructor(
    private readonly blobs: Blobs,
    private readonly id: string,
  ) {
    const kept = blobs.get(transcriptKey(id));
    this.history = kept ? JSON.parse(kept) : { messages: [], folded: [] };
  }

  get messages(): ModelMessage[] {
    return messagesOf(this.history);
  }

  add(...messages: ModelMessage[]): void {
    this.history.messages.push(...messages);
    this.blobs.putSync(transcriptKey(this.id), JSON.stringify(this.history));
  }

  /** A note is appended to the last tool result, if there is one: some servers reject a user message after a tool's. */
  addExchange(reply: ModelMessage, results: ToolResultPart[], reminder: string, interjection = ""): void {
    const note = [reminder, interjection].filter(Boolean).join("\n");
    if (interjection && results.length > 0)
      this.history.interjections = [...(this.history.interjections ?? []), interjection];
    const noted = results.map((result, at): ToolResultPart => {
      if (!note || at < results.length - 1) return result;
      return withText(result, (text) => `${text}\n\n[Forge: ${note}]`);
    });
    this.add(reply, noted.length > 0 ? { role: "tool", content: noted } : { role: "user", content: note });
  }

  /** Returns whether it got shorter. */
  compact(tokens: number): boolean {
    const shorter = compact(this.history, tokens);
    this.history = shorter ?? this.history;
    return shorter !== undefined;
  }
}
