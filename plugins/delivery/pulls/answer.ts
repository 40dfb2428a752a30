import type { HostPullRequest } from "forge-agent/api";
import { markdownParagraphs, shorten } from "#shared";
import { type Following, hasMarker, marker } from "../follow/context.js";
import type { EpicRecord, Round } from "../follow/record.js";
import { onStatus } from "../hosts/http.js";

const MAX_QUOTE_LENGTH = 3000;

const PURPOSES: Record<Round["kind"], string> = {
  comments: "in answer to this",
  checks: "for the failed checks",
  conflict: "to resolve the conflict with the target branch",
};

/** Formats what an agent or a tool wrote as a quotation. */
export const blockquote = (text: string): string =>
  markdownParagraphs(shorten(text, MAX_QUOTE_LENGTH)).replace(/^/gm, "> ");

export function describeResult({ kind }: Round, { commit, summary }: NonNullable<Round["result"]>): string {
  const news = commit
    ? `Forge pushed ${commit} ${PURPOSES[kind]}. It is proven, and the description has its receipt.`
    : `Forge changed nothing ${PURPOSES[kind]}.`;
  return summary.trim() ? `${news} The worker says:\n\n${blockquote(summary)}` : news;
}

export function describeStop({ kind }: Round, { message, question }: NonNullable<EpicRecord["outcome"]>): string {
  return question
    ? `Forge has a question. Reply here to answer it.\n\n${blockquote(question)}`
    : `Forge pushed nothing ${PURPOSES[kind]}.\n\n${blockquote(message)}`;
}

/**
 * Posts a text in each of the threads that doesn't have it yet. `name` tells it from Forge's other comments. The pull
 * request's own conversation stands in for a thread that has been deleted.
 */
export async function postOnce(
  { host }: Following,
  { number }: HostPullRequest,
  { name, text, threads }: { name: string; text: string; threads: string[] },
): Promise<void> {
  const conversation = { kind: "pull", number } as const;
  const body = `${marker(name)}\n${text}`;
  const comments = await host.listComments(conversation);
  const posted = comments.filter((comment) => hasMarker(comment, name));
  /** Returns false if there is no such thread. Its replies may still be listed after its first comment is gone. */
  const reply = async (thread: string): Promise<boolean> => {
    if (!thread || !comments.some((one) => one.thread === thread)) return false;
    if (posted.some((one) => one.thread === thread)) return true;
    return host.addComment(conversation, body, thread).then(() => true, onStatus([404], false));
  };
  let needsOwnComment = false;
  for (const thread of new Set(threads)) if (!(await reply(thread))) needsOwnComment = true;
  // On GitLab, a comment in no thread gets one of its own.
  const isThere = posted.some(({ thread }) => !thread || !threads.includes(thread));
  if (needsOwnComment && !isThere) await host.addComment(conversation, body);
}
