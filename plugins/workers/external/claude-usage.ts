import { z } from "zod";
import type { AgentSession } from "./agent.js";

const count = z.number().catch(0);
export const Tokens = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});
type Tokens = z.infer<typeof Tokens>;

const tokensBy = (countOf: (field: keyof Tokens) => number): Tokens =>
  Tokens.parse(Object.fromEntries(Tokens.keyof().options.map((field) => [field, countOf(field)])));

/**
 * Records what Claude Code uses. It states its dollars only at the end. Money can't wait for that, since other workers
 * draw on the same budget: each billed message is recorded as it comes, and the end adds only what is missing.
 */
export class UsageMeter {
  model?: string;
  billed: boolean;
  private readonly messages = new Set<string>();
  private seen = tokensBy(() => 0);
  private recorded = tokensBy(() => 0);
  private recordedUsd = 0;

  constructor(private readonly session: AgentSession) {
    this.billed = !session.subscription;
  }

  /** A message is printed once for each of its blocks. */
  add(id: string, tokens: Tokens): void {
    if (this.messages.has(id)) return;
    this.messages.add(id);
    this.seen = tokensBy((field) => this.seen[field] + tokens[field]);
    // A guess at the price couldn't be taken back.
    if (this.billed && this.model && this.session.hasPrice(this.model)) this.flush();
  }

  settle(total: Tokens, usd?: number): void {
    this.seen = tokensBy((field) => Math.max(this.seen[field], total[field]));
    this.flush(usd ? Math.max(usd - this.recordedUsd, 0) : undefined);
  }

  flush(usd?: number): void {
    const tokens = tokensBy((field) => this.seen[field] - this.recorded[field]);
    if (!usd && Object.values(tokens).every((number) => number === 0)) return;
    this.recorded = this.seen;
    this.recordedUsd += this.session.recordUsage({
      input_tokens: tokens.input_tokens + tokens.cache_read_input_tokens + tokens.cache_creation_input_tokens,
      output_tokens: tokens.output_tokens,
      cache_read_tokens: tokens.cache_read_input_tokens,
      cache_write_tokens: tokens.cache_creation_input_tokens,
      model: this.model,
      billed: this.billed,
      usd,
    });
  }
}
