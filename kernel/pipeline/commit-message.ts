import { EPIC_TRAILER } from "../state/history.js";
import type { EpicRun } from "./epic-run.js";

/** Returns the message of the commit that lands. The kernel adds the epic's trailer, whatever the service returns. */
export async function composeCommitMessage(
  { host, spec, epic, plan, progress }: EpicRun,
  base: string,
): Promise<string> {
  const subtasks = plan.subtasks.map(({ subtask }) => subtask);
  const write = await host.useIfProvided("commit-message");
  const { subject, body, trailers } = write
    ? await write({ epic: spec, intake: progress.intake, subtasks, base })
    : { subject: epic.title, body: "", trailers: [] };
  const paragraphs = [
    subject.replace(/[\s\p{Cc}]+/gu, " ").trim(),
    // Quoted, so that no line of a task can pose as one of Forge's trailers.
    body.trim().replace(/^(?=\s*Forge-\w+:)/gim, "> "),
    [`${EPIC_TRAILER}: ${epic.id}`, ...trailers].join("\n"),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
