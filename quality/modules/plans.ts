import type { Forge, Plan, Subtask, TapContext } from "forge-agent";
import { z } from "zod";
import { wordsOf } from "#shared";

export const textOf = ({ title, description, defines = [], uses = [] }: Subtask): string =>
  [title, description, ...defines, ...uses].join("\n");

/** The names of code in a task's prose: `OrderStatus`, `max_players`, `MAX_PLAYERS`. Paths are none. */
export function namesIn(text: string): string[] {
  const tokens = text.match(/[\p{L}_][\p{L}\p{N}_]*(?:\/[\w./-]+|\.[a-z]{1,4}\b(?!\())?/gu) ?? [];
  const isName = (token: string) => !/[./]/.test(token) && /_|\p{Ll}\p{Lu}/u.test(token) && wordsOf(token).length > 1;
  return [...new Set(tokens.filter(isName))];
}

const PlanWarning = z
  .object({ plugin: z.string(), notice: z.string() })
  .describe("A module warns about a plan, and leaves it unchanged.");

/** Returns a function with which a module reports its warnings about a plan, to the user and to later roles. */
export function createWarner(forge: Forge, plugin: string, title: string) {
  forge.addEvent("plan_warning", PlanWarning);
  return (plan: Plan, warnings: readonly string[], { emit }: TapContext): void => {
    for (const notice of warnings) emit({ type: "plan_warning", plugin, notice });
    if (warnings.length > 0) plan.notes[title] = warnings.map((warning) => `- ${warning}`).join("\n");
  };
}
