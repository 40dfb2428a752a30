import type { EpicStatus } from "#kernel";
import { counted } from "#shared";
import { BRANCH_MOVED, CLOSED, type EpicRecord, isTemporary, PENDING } from "../follow/record.js";
import { blockquote } from "../pulls/answer.js";

const STAGES: Record<string, string> = {
  plan: "planning",
  build: "building",
  prove: "proving",
  review: "reviewing",
  merge: "delivering",
};

function describeState({ outcome, pull, round }: EpicRecord, status?: EpicStatus): string[] {
  if (!outcome && status?.state === "running")
    return [`**Forge is working on this** (${STAGES[status.stage ?? ""] ?? "starting"}).`];
  if (!outcome && (!pull || round)) return ["**Forge has queued this.**"];
  if (!outcome || outcome.cause === PENDING || (pull && outcome.cause === BRANCH_MOVED))
    return ["**Forge has proven a change, which waits for review.**"];
  const { kind, cause, message, advice = "", question } = outcome;
  if (question)
    return ["**Forge has a question.** Anyone with write access can answer it in a comment.", blockquote(question)];
  if (kind === "done") return ["**Done.**", blockquote(message)];
  if (isTemporary(outcome)) return ["**Forge was interrupted.**", blockquote(message)];
  if (kind === "escalated") return ["**Forge waits for a maintainer.**", blockquote(`${message}\n\n${advice}`)];
  const mayRetry = cause !== CLOSED && cause !== "epic.cancelled";
  const retry = mayRetry ? ["A comment from anyone with write access has it try again."] : [];
  return ["**Forge has stopped.**", blockquote(message), ...retry];
}

/** The text of the one comment that Forge keeps up to date on an issue. */
export function formatStatus(record: EpicRecord, status?: EpicStatus, limit?: string): string {
  const { pull, rounds, additions } = record;
  const answered = new Set(additions.flatMap(({ question }) => question ?? []));
  return [
    ...describeState(record, status),
    ...(limit ? [`It makes no more tries.\n\n${blockquote(limit)}`] : []),
    ...(pull ? [`Pull request: ${pull.url}${rounds > 0 ? ` (${counted(rounds, "revision")})` : ""}`] : []),
    ...[...answered].map((question) => `Answered:\n\n${blockquote(question)}`),
  ].join("\n\n");
}
