import { digest } from "forge-agent";
import { someOf } from "forge-agent/kit";
import { z } from "zod";
import type { Shelf } from "./recall.js";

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

export const CHANGES: Shelf<PastChange> = {
  name: "past-changes",
  itemsIn: ({ type, changes }) => (type === "changes_remembered" ? (changes as PastChange[]) : []),
  keyOf: ({ commit }) => commit,
  textsOf: ({ title, summary, files }) => [title, title, summary, ...files],
};

export const LESSONS: Shelf<Lesson> = {
  name: "lessons",
  itemsIn: (event) => (event.type === "lesson_learned" ? [Lesson.parse(event)] : []),
  keyOf: ({ text }) => digest(text),
  textsOf: ({ about, files }) => (about ? [about, ...files] : []),
};

export const describeSize = ({ commit, title, lines, attempts }: PastChange): string =>
  `${commit.slice(0, 8)} ${title} (${lines} lines${attempts ? `, attempts: ${attempts}` : ""})`;

export const describeChange = (change: PastChange): string => `${describeSize(change)}: ${someOf(change.files, 6)}`;
