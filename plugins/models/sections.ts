import type { Epic, Prompt, Subtask } from "forge-agent";
import { codeFence, formatFindings } from "forge-agent/api";
import { hasOwnTitle } from "#kernel";

type Section = Prompt["sections"][number];

const bullets = (items: readonly string[]) => items.map((item) => `- ${item}`).join("\n");
const lines = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join("\n");

/** What the kernel knows of a task, as any role reads it. Empty sections are dropped when the prompt is rendered. */
export function taskSections({ epic, subtask, budget, notes = {}, findings = [], earlier }: Prompt): Section[] {
  return [
    ...(epic ? epicSections(epic) : []),
    { title: "This subtask", text: subtask ? subtaskText(subtask, epic) : "" },
    {
      title: "Size limit",
      text: budget
        ? `For one subtask: at most ${budget.max_lines} lines of product code, added plus deleted, in at most ${budget.max_files} files. Tests, docs, and lines that only follow a rename don't count.`
        : "",
    },
    ...Object.entries(notes).map(([title, text]) => ({ title, text })),
    { title: "Findings to fix", text: formatFindings(findings) },
    {
      title: earlier?.kept
        ? "The work so far, which is in your files"
        : "The rejected diff, which is not in your files",
      text: earlier ? codeFence(earlier.diff, "diff") : "",
    },
  ];
}

const epicSections = (epic: Epic): Section[] => [
  {
    title: `Epic ${epic.id}${epic.kind ? ` (${epic.kind})` : ""}`,
    text: lines(hasOwnTitle(epic) && epic.title, epic.description),
  },
  { title: "Acceptance", text: bullets(epic.acceptance) },
  { title: "Tests that must run and pass", text: bullets(epic.must_pass) },
  { title: "Test files whose expectations may change", text: bullets(epic.changes_tests) },
];

function subtaskText({ id, title, description, files, depends_on }: Subtask, epic?: Epic): string {
  const isWholeEpic = id === epic?.id;
  return lines(
    !isWholeEpic && `${id}: ${title}`,
    description !== epic?.description && description,
    files.length > 0 && `Files: ${files.join(", ")}`,
    depends_on.length > 0 && `It builds on: ${depends_on.join(", ")}`,
  );
}
