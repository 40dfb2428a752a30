import { clip, type Epic, type Finding, hasOwnTitle, type Prompt, type Subtask } from "forge-agent";

type Section = Prompt["sections"][number];

const EVIDENCE_LIMIT = 2500;
/** One broken import fails a thousand tests, and the first few say it all. */
const FINDINGS_IN_FULL = 8;
const FINDINGS_NAMED = 30;

const bullets = (items: readonly string[]) => items.map((item) => `- ${item}`).join("\n");
const lines = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join("\n");

/** In a fence that nothing inside can close. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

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
    { title: "Findings to fix", text: findingsText(findings) },
    {
      title: earlier?.kept
        ? "The work so far, which is in your files"
        : "The rejected diff, which is not in your files",
      text: earlier ? fenced(earlier.diff, "diff") : "",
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

export function findingsText(findings: readonly Finding[]): string {
  const blockingFirst = findings.toSorted((a, b) => Number(a.severity === "note") - Number(b.severity === "note"));
  const told = blockingFirst
    .slice(0, FINDINGS_NAMED)
    .map(({ code, severity, message, fix, file, line, evidence }, at) => {
      const place = file ? ` at ${file}${line ? `:${line}` : ""}` : "";
      const seen = at < FINDINGS_IN_FULL && evidence && fenced(clip(evidence, EVIDENCE_LIMIT));
      return lines(`- ${code} (${severity})${place}: ${message}${fix ? ` ${fix}` : ""}`, seen);
    });
  const untold = findings.length - told.length;
  return lines(...told, untold > 0 && `- and ${untold} more, which the tests will show you`);
}
