import type { Epic } from "../schema/epic.js";
import type { Stop } from "../schema/events.js";

/** What the user has added to a task: a note, or with `question`, an answer. */
export interface Addition {
  question?: string;
  text: string;
  /** The sequence number of its event. */
  seq: number;
}

/** The outcome of an epic that waits for the answer to these questions. */
export function questionOutcome(asker: string, questions: readonly string[]): Stop {
  const question = [...new Set(questions)].join("\n");
  return { kind: "escalated", cause: `${asker}.question`, message: question, question };
}

/** Appends the user's answers and notes to an epic's description, so that every role reads them as part of the task. */
export function withAdditions<Task extends Epic>(epic: Task, additions: readonly Addition[]): Task {
  if (additions.length === 0) return epic;
  const paragraphs = [
    epic.description,
    "The user added this later. Where it differs from the rest of the task, the latest word holds.",
    ...additions.map(({ question, text }) =>
      question ? `Asked ${JSON.stringify(question)}, the user answered: ${text}` : text,
    ),
  ];
  return { ...epic, description: paragraphs.join("\n\n").trim() };
}
