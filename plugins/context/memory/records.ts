import { digest, type ViewDefinition } from "forge-agent";
import { z } from "zod";

export const PastChange = z.object({
  commit: z.string(),
  title: z.string(),
  summary: z.string(),
  files: z.array(z.string()),
  lines: z.number(),
  /** Where Forge built it. */
  attempts: z.number().optional(),
});
export type PastChange = z.infer<typeof PastChange>;

export const Lesson = z.object({
  /** What to do next time. */
  text: z.string(),
  /** The task that taught it, to match later tasks against. Empty: it holds for every task. */
  about: z.string().default(""),
  files: z.array(z.string()).default([]),
  /** The plugin that learned it. */
  source: z.string(),
});
export type Lesson = z.infer<typeof Lesson>;

export const CHANGES_VIEW: ViewDefinition<PastChange> = {
  name: "past-changes",
  version: 1,
  keys: (event) =>
    event.type === "changes_remembered" ? (event.changes as PastChange[]).map(({ commit }) => commit) : [],
  reduce: (row, event, key) =>
    ({ ...row, ...(event.changes as PastChange[]).find(({ commit }) => commit === key) }) as PastChange,
};

export const LESSONS_VIEW: ViewDefinition<Lesson & { seq: number }> = {
  name: "lessons",
  version: 1,
  keys: (event) => (event.type === "lesson_learned" ? [digest(event.text)] : []),
  reduce: (_row, event) => ({ ...Lesson.parse(event), seq: event.seq }),
};
