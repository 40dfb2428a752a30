import type { EpicEnd, Finding } from "forge-agent";
import type { AttemptRecord } from "#kernel";
import type { Lesson } from "#shared";

const MAX_QUOTE_LENGTH = 200;
const quote = ({ message }: Finding) => (message.split("\n")[0] ?? "").slice(0, MAX_QUOTE_LENGTH);

/**
 * Advice for the findings that a better plan can avoid, by code. A planner can't learn from a worker's own mistakes.
 */
const ADVICE: Record<string, (finding: Finding, tried: AttemptRecord) => string> = {
  oversize: (_, { result }) =>
    `came to ${result.size?.lines} lines in ${result.size?.files} files. Cut such work into smaller subtasks.`,
  regression: ({ file }) => `broke old tests${file ? ` in ${file}` : ""}. Have the subtask keep what they demand.`,
  test_changed: ({ file }) =>
    `had to alter what ${file ?? "an old test"} expects. Plan around it, or list it in changes_tests.`,
  untested_change: () => "came with no test that fails without it. Put a test file in each subtask.",
  worker_blocked: (finding) => `was blocked. ${quote(finding)}`,
  worker_timeout: () => "ran out of time. Cut such work into smaller subtasks, and name their files.",
};

export function deriveLessons({ epic, subtasks, tried }: EpicEnd): Lesson[] {
  const lessons = new Map<string, Lesson>();
  for (const record of tried) {
    const subtask = subtasks.find(({ id }) => id === record.subtask);
    for (const finding of record.result.findings) {
      const advice = finding.severity !== "note" && ADVICE[finding.code]?.(finding, record);
      if (advice)
        lessons.set(`${record.subtask} ${finding.code}`, {
          text: `"${subtask?.title || epic.title}" (${epic.id}) ${advice}`,
          about: `${epic.title} ${subtask?.title ?? ""}`,
          files: [...(subtask?.files ?? []), ...(finding.file ? [finding.file] : [])],
          source: "memory",
        });
    }
  }
  return [...lessons.values()];
}
