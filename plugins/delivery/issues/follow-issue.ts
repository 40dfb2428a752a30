import type { Epic } from "forge-agent";
import type { HostComment } from "forge-agent/api";
import { type Following, fromMaintainers, hasMarker, isWithdrawn, marker } from "../follow/context.js";
import { quoteComment } from "../follow/quote.js";
import { CLOSED, type EpicRecord, mayStart } from "../follow/record.js";
import { describeLimit } from "../pulls/rounds.js";
import { formatStatus } from "./status-comment.js";

const STATUS = "status";

/** Gives an epic the new comments on its issue, and brings Forge's own comment there up to date. */
export async function followIssue(context: Following, epic: Epic, number: number): Promise<void> {
  const { host, records, statuses } = context;
  const conversation = { kind: "issue", number } as const;
  const comments = await host.listComments(conversation);
  const { handled, commit, outcome } = records.read(epic);
  // Once the work is pushed, a comment starts a round like one on the pull request.
  const isListening = !commit && outcome?.kind !== "done";
  const unread = isListening ? comments.filter(({ id }) => !handled.includes(`issue:${id}`)) : [];
  const heeded = await fromMaintainers(context, unread);
  const limit = heeded.length > 0 ? await takeComments(context, epic, heeded) : undefined;

  // An issue that was only copied to the backlog gets no comment until work starts.
  if (!statuses.get(epic.id) && !records.read(epic).outcome) return;
  const body = `${marker(STATUS)}\n${formatStatus(records.read(epic), statuses.get(epic.id), limit)}`;
  const own = comments.find((comment) => hasMarker(comment, STATUS));
  if (!own) await host.addComment(conversation, body);
  else if (own.body.trim() !== body.trim()) await host.editIssueComment(number, own.id, body);
}

/** Acts on maintainers' comments. If a limit leaves them for later, it says which. */
async function takeComments(context: Following, epic: Epic, comments: HostComment[]): Promise<string | undefined> {
  const { forge, records } = context;
  let retries = false;
  // What is said on a withdrawn issue asks for no work, even if the issue is opened again.
  if (!(await isWithdrawn(context, epic))) {
    const record = records.read(epic);
    const limit = hasStopped(context, record, epic) && describeLimit(forge, record);
    if (limit) return limit;
    retries = passOn(context, epic, comments);
  }
  await records.update(epic, ({ handled, rounds }) => ({
    handled: [...handled, ...comments.map(({ id }) => `issue:${id}`)],
    rounds: rounds + Number(retries),
  }));
  return undefined;
}

/** Whether the epic failed or was held, so that a comment has it try again. */
const hasStopped = ({ statuses }: Following, record: EpicRecord, epic: Epic): boolean =>
  statuses.get(epic.id)?.state !== "running" &&
  !mayStart(record, epic) &&
  !record.outcome?.question &&
  ![CLOSED, "epic.cancelled"].includes(record.outcome?.cause ?? "");

/**
 * A comment answers the open question. Otherwise it is a note, and an epic that has stopped continues with it. Returns
 * whether that is another try.
 */
function passOn(context: Following, epic: Epic, comments: HostComment[]): boolean {
  const { forge, records, statuses } = context;
  const record = records.read(epic);
  const question = record.outcome?.question;
  const note = comments.map(quoteComment).join("\n\n");
  const here = statuses.get(epic.id);
  // Work that waits for approval in this clone stays as it is.
  const retries = hasStopped(context, record, epic) && here?.state !== "escalated";
  const isKnown = record.additions.some(({ text }) => text === forge.redact(note));

  if (question && here?.state === "escalated" && here.outcome?.question)
    forge.request({ type: "epic_answered", epic: epic.id, answer: note });
  else if (!isKnown) {
    forge.request({ type: "epic_told", epic: epic.id, note, question });
    if (question || retries) forge.request({ type: "epic_requeued", epic: epic.id, keep: true, spec: epic });
  }
  return retries;
}
