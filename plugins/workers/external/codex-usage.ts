import { closeSync, constants, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { parseJson } from "#kernel";

const count = z.number().catch(0);
export const Tokens = z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count });
export type Tokens = z.infer<typeof Tokens>;
export const NO_TOKENS: Tokens = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };

const Entry = z.object({
  payload: z.object({
    model: z.string().optional(),
    info: z.object({ total_token_usage: Tokens }).nullish(),
  }),
});

/**
 * Codex prints its usage only when a turn succeeds. Its session files have it after each call of the model, also for
 * a turn that fails or is stopped, and for each agent that it starts.
 */
export class SessionFiles {
  private readonly files = new Map<string, { offset: number; tokens: Tokens }>();
  model?: string;

  constructor(private readonly folder: string) {}

  /** All that has been used so far. */
  read(): Tokens {
    try {
      for (const path of readdirSync(this.folder, { recursive: true, encoding: "utf8" }))
        if (path.endsWith(".jsonl")) this.readNewLines(path);
    } catch {
      // There is no session yet.
    }
    const sum = (field: keyof Tokens) => [...this.files.values()].reduce((all, { tokens }) => all + tokens[field], 0);
    return {
      input_tokens: sum("input_tokens"),
      cached_input_tokens: sum("cached_input_tokens"),
      output_tokens: sum("output_tokens"),
    };
  }

  private readNewLines(path: string): void {
    const state = this.files.get(path) ?? { offset: 0, tokens: NO_TOKENS };
    this.files.set(path, state);
    const file = openSync(join(this.folder, path), constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const added = Buffer.alloc(Math.max(fstatSync(file).size - state.offset, 0));
      readSync(file, added, 0, added.length, state.offset);
      const whole = added.subarray(0, added.lastIndexOf("\n") + 1);
      state.offset += whole.length;
      for (const line of whole.toString().split("\n")) {
        const payload = Entry.safeParse(parseJson(line)).data?.payload;
        this.model = payload?.model ?? this.model;
        state.tokens = payload?.info?.total_token_usage ?? state.tokens;
      }
    } finally {
      closeSync(file);
    }
  }
}
