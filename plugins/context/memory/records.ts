import { z } from "zod";
import { digest } from "#kernel";
import { type Lesson, type PastChange, someOf } from "#shared";
import type { Collection } from "./memory-index.js";

export const PastChangeSchema = z.object({
  commit: z.string(),
  title: z.string(),
  summary: z.string(),
  files: z.array(z.string()),
  lines: z.number(),
  attempts: z.number().optional(),
});

export const LessonSchema = z.object({
  text: z.string(),
  about: z.string().default(""),
  files: z.array(z.string()).default([]),
  source: z.string(),
});

export const CHANGES: Collection<PastChange> = {
  name: "past-changes",
  itemsIn: ({ type, changes }) => (type === "changes_remembered" ? (changes as PastChange[]) : []),
  keyOf: ({ commit }) => commit,
  textsOf: ({ title, summary, files }) => [title, title, summary, ...files],
};

export const LESSONS: Collection<Lesson> = {
  name: "lessons",
  itemsIn: (event) => (event.type === "lesson_learned" ? [LessonSchema.parse(event)] : []),
  keyOf: ({ text }) => digest(text),
  textsOf: ({ about, files }) => (about ? [about, ...files] : []),
};

export const describeSize = ({ commit, title, lines, attempts }: PastChange): string =>
  `${commit.slice(0, 8)} ${title} (${lines} lines${attempts ? `, attempts: ${attempts}` : ""})`;

export const describeChange = (change: PastChange): string => `${describeSize(change)}: ${someOf(change.files, 6)}`;
