import type { Attempt } from "forge-agent";

const SMALL_WINDOW = 32_768;

/** Every size that depends on the model's context window. */
export const limitsFor = (contextWindow: number) => ({
  /** Gets the short prompt. */
  small: contextWindow <= SMALL_WINDOW,
  /** The limit for one tool result: about a seventh of a small window. */
  resultCharacters: Math.min(24_000, Math.floor(contextWindow / 2)),
  /** The limit for an attempt's task, which compaction never shortens. */
  taskTokens: Math.floor(contextWindow * 0.35),
  /** The rest is for the reply. */
  compactAbove: Math.floor(contextWindow * 0.7),
  /** Well below, since each compaction makes the provider's cache useless. */
  compactTo: Math.floor(contextWindow * 0.4),
});

const OPEN_ENDED_TURNS = 200;
const FILES_COUNTED = 8;

/** Grows with the task. One that names no files has to find them first, and gets more than any that does. */
export function turnBudget(attempt?: Pick<Attempt, "subtask" | "gates">): number {
  if (!attempt) return OPEN_ENDED_TURNS;
  const files = Math.min(attempt.subtask.files.length, FILES_COUNTED) || FILES_COUNTED + 2;
  return 30 + 5 * files + Math.ceil(attempt.gates.size.max_lines / 10);
}
