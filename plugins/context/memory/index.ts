import { type Forge, type Plugin, setting, UsageError } from "forge-agent";
import { type Memory, withinTokens } from "forge-agent/api";
import { z } from "zod";
import { contextBudget, counted } from "#shared";
import { readHistory } from "./history.js";
import { deriveLessons } from "./lessons.js";
import { createMemoryIndex } from "./memory-index.js";
import { CHANGES, describeSize, LESSONS, LessonSchema, PastChangeSchema } from "./records.js";

const count = (fallback: number, meaning: string) => z.number().int().nonnegative().default(fallback).describe(meaning);
const MAX_SIMILAR = setting("memory.max_similar", count(3, "Similar past changes that are recalled for a task."));
const MAX_LESSONS = setting("memory.max_lessons", count(5, "Lessons that are recalled for a task."));
const RECORDS = setting(
  "features.record_patterns",
  z.boolean().default(true).describe("Remember each landed change, and learn lessons from refused attempts."),
);
const TOKENS = contextBudget("memory", 600, "lessons and similar past changes in the decomposer's prompt");
const COMMITS_MIGRATED = 1000;
const CHANGES_PER_EVENT = 100;

export default {
  name: "memory",
  apiVersion: 1,
  description: "Remembers past changes and lessons, and puts those that fit a task into the decomposer's prompt.",
  settings: [MAX_SIMILAR, MAX_LESSONS, RECORDS, TOKENS],
  apply(forge) {
    forge.addEvent(
      "changes_remembered",
      z.object({ changes: z.array(PastChangeSchema) }).describe("Landed changes were added to the memory."),
    );
    forge.addEvent("lesson_learned", LessonSchema.describe("A lesson was added to the memory."));
    forge.addEvent(
      "decomposer_lesson_injected",
      z.object({ lessons: z.array(z.string()) }).describe("Lessons went into the decomposer's prompt."),
    );
    const changes = createMemoryIndex(forge, CHANGES);
    const lessons = createMemoryIndex(forge, LESSONS);
    const memory: Memory = {
      similar: (task) => changes.similarTo(task).slice(0, forge.setting(MAX_SIMILAR)),
      lessons: (task) => [...lessons.similarTo(task), ...lessons.general()].slice(0, forge.setting(MAX_LESSONS)),
      addLesson: (lesson) => forge.emit({ ...lesson, type: "lesson_learned" }),
    };
    forge.provide("memory", () => memory);

    forge.hooks.learn.tapPromise("memory", async (ended, { emit }) => {
      if (!forge.setting(RECORDS)) return;
      const { epic, outcome, tried } = ended;
      for (const lesson of deriveLessons(ended)) memory.addLesson({ ...lesson, epic: epic.id });
      if (outcome.kind !== "done" || !outcome.commit) return;
      const landed = await readHistory(forge.repository, outcome.commit, 1);
      emit({
        type: "changes_remembered",
        changes: landed.map((change) => ({ ...change, title: epic.title, attempts: tried.length })),
      });
    });

    forge.hooks.prompt.tap("memory", ({ role, epic, subtask, sections }, { emit }) => {
      if (role !== "decomposer" || !epic) return;
      const task = [epic.title, epic.description, subtask?.title, ...(subtask?.files ?? [])].join("\n");
      const learned = memory.lessons(task).map(({ text }) => text);
      const entries = [
        ...learned.map((text) => `Lesson: ${text}`),
        ...memory.similar(task).map((change) => `Similar: ${describeSize(change)}`),
      ];
      const text = withinTokens(entries, forge.setting(TOKENS));
      sections.push({ title: "From this project's past", text });
      const shown = learned.filter((lesson) => text.includes(lesson));
      if (shown.length > 0) emit({ type: "decomposer_lesson_injected", lessons: shown });
    });

    forge.addCommand({
      name: "memory migrate",
      description: "Build the memory of past changes from the git history",
      options: [{ flags: "--limit <n>", description: `the number of commits to read (default: ${COMMITS_MIGRATED})` }],
      async run({ options, print }) {
        const limit = z.coerce.number().int().positive().max(1e9).default(COMMITS_MIGRATED).safeParse(options.limit);
        if (!limit.success) throw new UsageError(`--limit takes a whole number above 0, not "${options.limit}".`);
        const counts = await migrate(forge, limit.data, changes.has);
        print(counts, `Remembered ${counted(counts.added, "change")}, and knew ${counts.known} already.`);
      },
    });
  },
} satisfies Plugin;

async function migrate(forge: Forge, limit: number, isKnown: (commit: string) => boolean) {
  const history = await readHistory(
    forge.repository,
    await forge.repository.resolve(forge.config.project.target ?? "HEAD"),
    limit,
  );
  const fresh = history.filter(({ commit }) => !isKnown(commit)).reverse();
  for (let at = 0; at < fresh.length; at += CHANGES_PER_EVENT)
    forge.emit({ type: "changes_remembered", changes: fresh.slice(at, at + CHANGES_PER_EVENT) });
  return { added: fresh.length, known: history.length - fresh.length };
}
