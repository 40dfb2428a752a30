import { setting } from "forge-agent";
import { z } from "zod";
import type { Setting } from "#kernel";

/** Converts a `context_budgets` limit from tokens to characters, at four characters a token. */
export const budgetInCharacters = (tokens: number): number => tokens * 4;

/** Defines a setting under `context_budgets`: a limit in tokens for one part of a prompt. */
export const contextBudget = (key: string, tokens: number, what: string): Setting<number> =>
  setting(
    `context_budgets.${key}`,
    z.number().int().nonnegative().default(tokens).describe(`Tokens for ${what}. 0 leaves it out.`),
  );

/** Joins as many entries as fit in `tokens`, in order, and says how many were left out. */
export function withinTokens(entries: readonly string[], tokens: number): string {
  const whole = entries.join("\n");
  if (whole.length <= budgetInCharacters(tokens)) return whole;
  const notice = (count: number) => `(${count} more not shown: search the code for them)`;
  let room = budgetInCharacters(tokens) - notice(entries.length).length;
  const kept: string[] = [];
  for (const entry of entries)
    if (entry.length < room) {
      kept.push(entry);
      room -= entry.length + 1;
    }
  return kept.length > 0 ? [...kept, notice(entries.length - kept.length)].join("\n") : "";
}
